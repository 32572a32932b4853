"""Any node as a plain table."""

from __future__ import annotations

import numpy as np

from likely.arrays import Array, Floats
from likely.errors import QueryError
from likely.inference.circuits import deterministic_table, evaluate
from likely.inference.formulas import bind_formula, states_of_values
from likely.structure.descriptions import NetworkDescription
from likely.structure.nodes import (
    DecisionNode,
    FormulaNode,
    LookupNode,
    NoisyMaxNode,
    RangedNode,
    TableNode,
    check_table_size,
    stronger_of,
)
from likely.structure.ranges import no_single_answer


def full_table(description: NetworkDescription, position: int) -> Floats:
    """The node's distribution for each setting of its parents. Raises `TooLarge` past the limit."""
    node, parents = description.nodes[position], description.parents[position]
    if isinstance(node, TableNode):
        return node.table
    if isinstance(node, DecisionNode):
        raise QueryError(
            f"{node.variable.name} is a decision, so it has no probabilities. `solve` finds its "
            "best policy."
        )
    if not all(description.variables.states[each] for each in (position, *parents)):
        raise QueryError(
            f"{node.variable.name} is continuous or a formula of what is, so it has no table. "
            "`density` gives a continuous variable's distribution."
        )
    if isinstance(node, RangedNode):
        raise no_single_answer()
    shape = [len(description.variables[parent].states) for parent in parents]
    states = len(node.variable.states)
    check_table_size(f"The full table of {node.variable.name}", (*shape, states))
    if isinstance(node, NoisyMaxNode):
        table = node.leak
        for link in node.links:
            table = stronger_of(table[..., None, :], link)
        return table
    if isinstance(node, LookupNode):
        return deterministic_table(node.outcomes, states)
    assert isinstance(node, FormulaNode)
    worlds: list[Array] = [np.zeros((), np.int64)] * len(description.variables)
    for parent, axis in zip(parents, np.indices(shape, sparse=True), strict=True):
        worlds[parent] = axis
    found, values = evaluate(bind_formula(node, description.variables), worlds)
    outcomes = states_of_values(node.variable, values)[found]
    return deterministic_table(np.broadcast_to(outcomes, shape), states)
