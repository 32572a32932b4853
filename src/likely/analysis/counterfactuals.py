"""What would have been, from a twin network: the real world, and a copy of what the act changes.

Tables do not say how a chance outcome in one world bears on the other. So a variable that is in
both must have the same parents in both, or be certain in one of them.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np

from likely.arrays import Floats
from likely.errors import QueryError
from likely.inference.circuits import deterministic_table
from likely.inference.expansion import full_table
from likely.inference.factors import Factors, with_gates
from likely.inference.findings import Given, variables_of
from likely.inference.goals import Goal
from likely.inference.interventions import acting, with_roots, without
from likely.inference.planning import remember
from likely.inference.probabilities import Askable, Indicator, event_and_conditions
from likely.inference.queries import Context
from likely.structure.descriptions import NetworkDescription
from likely.structure.graphs import children_of, reachable
from likely.structure.nodes import check_table_size

# How a variable's copy stands to it: its parents are the same; one of the two is certain; neither.
_SAME, _SETTLED, _OPEN = range(3)


def counterfactual(
    context: Context,
    network: NetworkDescription,
    asked: Askable,
    rows: Mapping[int, Floats],
    given: Given,
) -> float:
    """The event's probability had these variables had these distributions."""
    if acting(context, [asked], given)[0] is not context:
        raise QueryError(
            "In a counterfactual, what stands after the bar is seen in the real world. Give the "
            "imagined act as the argument `do`, and make a real one with the network's `do` first."
        )
    parts, conditions = event_and_conditions(context, asked)
    findings = context.with_given([*context.findings, *conditions], given)
    event = Indicator.of(parts, context.factors)
    seen = frozenset(variable for finding in findings for variable in variables_of(finding))
    acts = tuple((variable, row.tobytes()) for variable, row in rows.items())
    key = "twin", event.gates, event.variable, acts, seen
    twin: _Twin = context.prepared.get(key) or remember(
        context.prepared, key, _Twin(context, network, event, rows, seen)
    )
    wanted = (*twin.relations.values(), twin.copies.get(event.variable, event.variable))
    results = twin.context.under(findings).query(Goal(wanted=wanted)).answer(None)[1]
    for at, position in enumerate(twin.relations):
        if results[3 * at + _OPEN]:
            name = network.variables.names[position]
            raise QueryError(
                f"The tables alone do not fix this counterfactual. {name} is left to chance given "
                "its parents, and the evidence bears on how that chance fell, but no table says "
                f"how it would have fallen with other parents. Make {name} a `formula` of its "
                "parents and of new root variables that stand for the chance."
            )
    return event.share(results[3 * len(twin.relations) :])


class _Twin:
    """`copies` maps variables to their copies, and `relations` to how the two stand."""

    def __init__(
        self,
        context: Context,
        network: NetworkDescription,
        event: Indicator,
        rows: Mapping[int, Floats],
        seen: Collection[int],
    ) -> None:
        real = with_gates(context.factors, event.gates)
        informed = reachable(real.parents, seen)
        noisy = informed & _changed(real, rows, event.variable) & real.chains.keys()
        real = _as_tables(real, network, noisy - rows.keys())
        changed = _changed(real, rows, event.variable)
        self._sizes, self._scopes = real.sizes.copy(), real.scopes.copy()
        self._tables = real.tables.copy()
        self.copies: dict[int, int] = {}
        self.relations: dict[int, int] = {}
        for variable in real.order:
            if variable in changed and variable in rows:
                self.copies[variable] = self._add((), rows[variable])
            elif variable in changed:
                self.copies[variable] = self._copy(variable, network, variable in informed)
        factors = replace(real, sizes=self._sizes, scopes=self._scopes, tables=self._tables)
        self.context = Context(context.variables, factors, (), context.planner.branch(factors))

    def _add(self, parents: tuple[int, ...], table: Floats) -> int:
        self._scopes.append((*parents, len(self._sizes)))
        self._sizes.append(table.shape[-1])
        self._tables.append(table)
        return len(self._sizes) - 1

    def _copy(self, variable: int, network: NetworkDescription, is_informed: bool) -> int:
        parents, table = self._scopes[variable][:-1], self._tables[variable]
        others = tuple([self.copies.get(parent, parent) for parent in parents])
        certain = np.count_nonzero(table, axis=-1) == 1
        if not is_informed or certain.all():
            return self._add(others, table)
        both, states = tuple(dict.fromkeys(parents + others)), table.shape[-1]
        what = f"The table that joins {network.variables.names[variable]} to its twin"
        check_table_size(what, [*(self._sizes[parent] for parent in both), 3])
        check_table_size(what, [3, states, *table.shape])
        axes = dict(zip(both, np.indices([self._sizes[v] for v in both], sparse=True), strict=True))
        numbered = np.arange(certain.size).reshape(certain.shape)
        row, other_row = (numbered[tuple(axes[v] for v in scope)] for scope in (parents, others))
        settled = certain.ravel()[row] | certain.ravel()[other_row]
        relation = np.where(row == other_row, _SAME, np.where(settled, _SETTLED, _OPEN))
        self.relations[variable] = self._add(both, deterministic_table(relation, 3))
        linked = np.broadcast_to(table, (3, states, *table.shape)).copy()
        linked[_SAME] = np.eye(states).reshape(states, *[1] * len(parents), states)
        return self._add((self.relations[variable], variable, *others), linked)


def _changed(factors: Factors, rows: Mapping[int, Floats], target: int) -> set[int]:
    """The variables through which the act reaches the target."""
    parents = with_roots(factors, rows).parents
    return reachable(parents, [target]) & reachable(children_of(parents), rows)


def _as_tables(factors: Factors, network: NetworkDescription, noisy: Collection[int]) -> Factors:
    """The hidden chain of a noisy node is one mechanism of many that give its table."""
    scopes, tables = factors.scopes.copy(), factors.tables.copy()
    for variable in noisy:
        scopes[variable] = (*network.parents[variable], variable)
        tables[variable] = full_table(network, variable)
    return replace(factors, scopes=scopes, tables=tables, chains=without(factors.chains, noisy))
