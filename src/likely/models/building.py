"""Build a network's description from what users write."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError, QueryError
from likely.inference.circuits import Circuit
from likely.inference.formulas import as_state, bind_value
from likely.language.binding import Bound, variables_in
from likely.language.parser import parse_expression
from likely.language.syntax import Expression, is_arithmetic, words_in
from likely.models.densities import continuous_node, has_densities, with_continuous_sums
from likely.models.ranges import has_ranges, ranged_node
from likely.models.rows import (
    complement,
    probability,
    row_of,
    table_of,
    values_of,
    variable_of_rows,
)
from likely.models.specs import Cpt, Decision, Formula, Noisy, Spec, Utility
from likely.structure.descriptions import NetworkDescription, unknown_parent
from likely.structure.graphs import topological_order
from likely.structure.laws import continuous_parent
from likely.structure.nodes import (
    DecisionNode,
    FormulaNode,
    LookupNode,
    Node,
    NoisyMaxNode,
    TableNode,
    UtilityNode,
)
from likely.structure.variables import BOOLEAN, Variable, Variables, checked_variable

_NodeSpec = Cpt | Formula | Noisy | Decision


def network_of(nodes: Mapping[str, Spec]) -> NetworkDescription:
    if not isinstance(nodes, Mapping):
        raise ModelError(f"A network is a dict of each name to its distribution, found {nodes!r}.")
    utilities = {name: spec for name, spec in nodes.items() if type(spec) is Utility}
    if utilities:
        nodes = {name: spec for name, spec in nodes.items() if name not in utilities}
    specs = [
        spec if isinstance(spec, _NodeSpec) else Cpt((), {(): spec}, None)
        for spec in nodes.values()
    ]
    variables = Variables(map(_variable, nodes, specs))
    formulas = {at: spec for at, spec in enumerate(specs) if isinstance(spec, Formula)}
    expressions = {at: _parsed(variables.names[at], spec) for at, spec in formulas.items()}
    if is_mixed := not all(variables.states):
        variables = with_continuous_sums(variables, expressions)
    discrete = {at: each for at, each in expressions.items() if variables.states[at]}
    variables = _with_states_of_sums(variables, discrete)
    built: list[Node] = []
    for position, (variable, spec) in enumerate(zip(variables, specs, strict=True)):
        formula = expressions.get(position)
        if is_mixed and (node := continuous_node(variable, spec, formula, variables)):
            built.append(node)
        elif isinstance(spec, Formula):
            used = variables_in(_bound(variable.name, expressions[position], variables))
            parents = tuple(variables.names[parent] for parent in dict.fromkeys(used))
            built.append(FormulaNode(variable, parents, spec.text))
        else:
            built.append(_node(variable, spec, _parents(variable.name, spec, variables, utilities)))
    valued = [
        _utility_node(name, spec, _parents(name, spec, variables, utilities))
        for name, spec in utilities.items()
    ]
    return NetworkDescription(built, utilities=valued)


def _variable(name: str, spec: _NodeSpec) -> Variable:
    if isinstance(spec, Cpt):
        if has_densities(spec):
            return Variable(checked_variable(name, BOOLEAN).name, ())
        return variable_of_rows(name, spec.rows, spec.states)
    if isinstance(spec, Decision):
        if isinstance(spec.options, str | set) or not isinstance(spec.options, Collection):
            raise ModelError(f"The options of {name} must be a list, found {spec.options!r}.")
        return checked_variable(name, spec.options)
    has_levels = isinstance(spec, Noisy) and spec.levels is not None
    return checked_variable(name, spec.levels[::-1] if has_levels else BOOLEAN)  # type: ignore[union-attr,index]


def _parents(
    child: str,
    spec: Cpt | Noisy | Decision | Utility,
    variables: Variables,
    utilities: Collection[str],
) -> list[Variable]:
    if isinstance(spec, Noisy) and not isinstance(spec.causes, Mapping):
        raise ModelError(f"The causes of {child} must be a dict, found {spec.causes!r}.")
    parents = []
    for name in spec.causes if isinstance(spec, Noisy) else spec.parents:
        position = variables.find(name)
        if position is None or (utilities and str(name) in utilities):
            raise unknown_parent(child, name, variables, list(utilities))
        if not variables.states[position]:
            raise continuous_parent(child, variables.names[position])
        parents.append(variables[position])
    return parents


def _node(variable: Variable, spec: Cpt | Noisy | Decision, parents: Sequence[Variable]) -> Node:
    try:
        if isinstance(spec, Cpt):
            return _table_node(variable, spec, parents)
        if isinstance(spec, Noisy):
            return _noisy_node(variable, spec, parents)
        return DecisionNode(variable, tuple([parent.name for parent in parents]))
    except ModelError:  # A range is no number. Looking for one only now costs other models nothing.
        if not has_ranges(spec):
            raise
    return ranged_node(spec, parents, lambda at_end: _node(variable, at_end, parents))


def _utility_node(name: str, spec: Utility, parents: Sequence[Variable]) -> UtilityNode:
    table = values_of(parents, spec.values, f"The utility {name}")
    weight = probability(spec.weight, f"The weight of {name}")
    return UtilityNode(name, tuple([parent.name for parent in parents]), table, weight)


def _table_node(variable: Variable, spec: Cpt, parents: Sequence[Variable]) -> Node:
    names = tuple([parent.name for parent in parents])
    table = table_of(variable, parents, spec.rows)
    if isinstance(spec.rows, Mapping) and all(isinstance(row, str) for row in spec.rows.values()):
        if not parents:
            raise ModelError(
                f"{variable.name} is given as the text {spec.rows[()]!r}. Give a number, a dict of "
                "state to probability, or formula(text)."
            )
        return LookupNode(variable, names, table.argmax(axis=-1))
    return TableNode(variable, names, table)


def _parsed(name: str, spec: Formula) -> Expression:
    try:
        return parse_expression(spec.text)
    except QueryError as error:
        raise ModelError(f"In the formula of {name}: {error}") from None


def _bound(name: str, expression: Expression, variables: Variables) -> Bound:
    try:
        return bind_value(expression, variables)
    except QueryError as error:
        raise ModelError(f"In the formula of {name}: {error}") from None


def _with_states_of_sums(variables: Variables, expressions: dict[int, Expression]) -> Variables:
    """A sum's states are the values that it can take, so sums within sums are settled first."""
    sums = [position for position, expression in expressions.items() if is_arithmetic(expression)]
    if not sums:
        return variables
    known = list(variables)
    rank = {position: at for at, position in enumerate(sums)}
    named = [
        {variables.find(word) for word in words_in(expressions[position])} for position in sums
    ]
    needs = [[rank[each] for each in used if each in rank] for used in named]
    for at in topological_order(needs, [variables.names[position] for position in sums]):
        name = variables.names[sums[at]]
        nearby = Variables(known[each] for each in named[at] if each is not None)
        try:
            bound = bind_value(expressions[sums[at]], nearby)
        except QueryError:  # Among all the variables, the error can offer the nearest name.
            bound = _bound(name, expressions[sums[at]], Variables(known))
        try:
            values = sorted(set(Circuit(len(known)).term(bound).values))
        except QueryError as error:
            raise ModelError(f"In the formula of {name}: {error}") from None
        known[sums[at]] = checked_variable(name, [as_state(+value) for value in values])
    return Variables(known)


def _noisy_node(variable: Variable, spec: Noisy, parents: Sequence[Variable]) -> NoisyMaxNode:
    links = [
        _link(variable, parent, strength, is_max=spec.levels is not None)
        for parent, strength in zip(parents, spec.causes.values(), strict=True)
    ]
    leak = np.array(_effect(variable, spec.leak, f"The leak of {variable.name}"))
    return NoisyMaxNode(variable, tuple(parent.name for parent in parents), tuple(links), leak)


def _link(variable: Variable, parent: Variable, strength: Any, *, is_max: bool) -> Floats:
    what = f"The link from {parent.name} to {variable.name}"
    by_state = isinstance(strength, Mapping) and (
        not is_max or all(isinstance(effect, Mapping) for effect in strength.values())
    )
    if not by_state:
        if parent.true_state is None:
            raise ModelError(f"{what} needs a dict of the states that act, since none means true.")
        strength = {parent.states[parent.true_state]: strength}
    link = np.zeros((len(parent.states), len(variable.states)))
    link[:, -1] = 1
    for state, effect in strength.items():
        link[parent.index(state, ModelError)] = _effect(variable, effect, what)
    return link


def _effect(variable: Variable, effect: object, what: str) -> list[float]:
    """A distribution over the levels, in which the last one takes what the others leave."""
    if not isinstance(effect, Mapping):
        if len(variable.states) != 2:
            raise ModelError(f"{what} must be a dict of level to chance, found {effect!r}.")
        effect = {variable.states[0]: probability(effect, what)}
    row = row_of(variable, effect, what)
    if not any(variable.find(level) == len(row) - 1 for level in effect):
        row[-1] = complement(math.fsum(row))
    return row
