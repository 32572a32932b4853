"""The meaning of a formula node."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from likely.arrays import Ints
from likely.errors import ModelError
from likely.language.binding import Bound, Compound, Term, Value, bind_number, bind_proposition
from likely.language.parser import parse_expression
from likely.language.syntax import Expression, is_arithmetic
from likely.structure.nodes import FormulaNode
from likely.structure.variables import State, Variable, Variables


def bind_value(expression: Expression, variables: Variables) -> Bound:
    """A sum as a number, and anything else as a proposition."""
    return (bind_number if is_arithmetic(expression) else bind_proposition)(expression, variables)


def bind_formula(node: FormulaNode, variables: Variables) -> Bound:
    """The formula is read among the node's parents alone, so no other name can change it."""
    positions = [variables.positions[parent] for parent in node.parents]
    parents = Variables([variables[position] for position in positions])
    return _renumbered(bind_value(parse_expression(node.formula), parents), positions)


def _renumbered(bound: Bound, positions: Sequence[int]) -> Bound:
    if isinstance(bound, Compound):
        return Compound(
            bound.operator, tuple([_renumbered(part, positions) for part in bound.parts])
        )
    return bound if bound.variable is None else Term(positions[bound.variable], bound.values)


def as_state(value: Value) -> State:
    if isinstance(value, int):
        return value
    return int(value) if value == int(value) else float(value)


def states_of_values(variable: Variable, values: Sequence[Value]) -> Ints:
    return np.array([variable.index(as_state(value), ModelError) for value in values], np.int64)
