"""Posteriors of a mixed network for many rows of evidence."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from likely.arrays import Floats, Ints
from likely.continuous import questions
from likely.continuous.contexts import MixedContext
from likely.continuous.groups import Group, groups_of
from likely.continuous.quadrature import NotExact
from likely.continuous.reduction import Reduction, discrete_part
from likely.continuous.statements import Measured
from likely.errors import ImpossibleEvidence
from likely.inference.findings import Finding
from likely.inference.goals import Goal
from likely.results.densities import Density
from likely.structure.graphs import reachable
from likely.structure.laws import Gaussian

_MOST_SETTINGS = 4096
_ENTRIES_AT_ONCE = 2**21


class Answers(NamedTuple):
    """Each row's log probability or density. `results` has a column a row, and holds for each
    target its states' probabilities, or its mean and standard deviation."""

    log_totals: Floats
    results: Floats


def posteriors(
    context: MixedContext, observed: Sequence[int], cells: Floats, targets: Sequence[int]
) -> Answers:
    """`cells[i, row]` is a value or the position of a state, and NaN if it is blank."""
    states, count = context.variables.states, cells.shape[1]
    height = sum(len(states[target]) or 2 for target in targets)
    found = Answers(np.empty(count), np.zeros((height, count)))
    for rows in _alike(cells, [bool(states[each]) for each in observed]):
        seen = {
            v: cells[at, rows] for at, v in enumerate(observed) if not np.isnan(cells[at, rows[0]])
        }
        try:
            found.log_totals[rows], found.results[:, rows] = _together(
                context, seen, targets, len(rows)
            )
        except NotExact:
            for row in rows:
                evidence = evidence_of(context, observed, cells[:, row])
                found.log_totals[row], found.results[:, row] = _alone(
                    context.knowing(evidence), targets
                )
    return found


def _alike(cells: Floats, is_discrete: list[bool]) -> list[Ints]:
    """The rows that have the same blanks and the same states."""
    keys, span = np.zeros(cells.shape[1], np.int64), 1
    for column, has_states in zip(cells, is_discrete, strict=True):
        codes = np.nan_to_num(column + 1).astype(np.int64) if has_states else np.isnan(column)
        if span > 2**40:
            keys, span = np.unique(keys, return_inverse=True)[1], len(keys)
        if (size := int(codes.max(initial=0)) + 1) > 1:
            keys, span = keys * size + codes, span * size
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def evidence_of(context: MixedContext, observed: Sequence[int], cells: Floats) -> dict[str, object]:
    names, states = context.variables.names, context.variables.states
    pairs = [(v, cell) for v, cell in zip(observed, cells.tolist(), strict=True) if cell == cell]
    return {names[v]: states[v][int(cell)] if states[v] else cell for v, cell in pairs}


def _alone(context: MixedContext, targets: Sequence[int]) -> tuple[float, Floats | float]:
    reduction = Reduction(context.mixed, context.statements)
    if not reduction.is_possible:
        return -math.inf, 0.0
    found = [questions.marginals_of(context, [target])[target] for target in targets]
    parts = [
        [each.mean, each.sd] if isinstance(each, Density) else each.to_numpy() for each in found
    ]
    return reduction.log_evidence, np.concatenate([[], *parts])


def _together(
    context: MixedContext, seen: dict[int, Floats], targets: Sequence[int], count: int
) -> tuple[Floats, Floats]:
    """One table over all the switches serves every row. Raises `NotExact` where it cannot."""
    mixed, variables = context.mixed, context.variables
    fixed = {
        variables.names[v]: variables.states[v][int(c[0])]
        for v, c in seen.items()
        if variables.states[v]
    }
    statements = context.knowing(fixed).statements
    measured = {each.variable: each.value for each in statements if isinstance(each, Measured)}
    findings = [each for each in statements if isinstance(each, Finding)]
    relevant = reachable(
        mixed.description.parents, set(targets).union(seen, *map(context.seen_in, statements))
    )
    members = sorted(relevant.intersection(mixed.laws))
    known: dict[int, Any] = (
        mixed.constants | measured | {v: column for v, column in seen.items() if v in mixed.laws}
    )
    axes = sorted(
        {s for v in members for s in mixed.switches[v]} | set(targets) - mixed.laws.keys()
    )
    is_plain = (
        len(measured) + len(findings) == len(statements) and not measured.keys() & seen.keys()
    )
    is_normal = all(
        isinstance(law, Gaussian) for v in members if v not in known for law in mixed.laws[v]
    )
    settings = math.prod(mixed.sizes(tuple(axes)))
    if (
        not (is_plain and is_normal)
        or relevant & mixed.thresholds.keys()
        or settings > _MOST_SETTINGS
    ):
        raise NotExact("the rows must be taken one by one")
    log_total, logs = -math.inf, np.zeros(settings)
    with suppress(ImpossibleEvidence):
        log_total, found = (
            discrete_part(mixed).under(findings).query(Goal(kept=tuple(axes))).answer_in_logs(None)
        )
        logs = found if axes else logs
    prior = logs.reshape(*mixed.sizes(tuple(axes)), 1) + log_total
    parts, step = [], max(_ENTRIES_AT_ONCE // (settings * max(len(members), 1)), 64)
    for start in range(0, count, step):
        some = {v: x[start : start + step] if np.ndim(x) else x for v, x in known.items()}
        size = min(step, count - start)
        table = _Table(context, axes, groups_of(mixed, members, some, (), size), prior, size)
        parts.append((table.log_totals, np.vstack([np.empty((0, size)), *table.results(targets)])))
    return np.concatenate([part[0] for part in parts]), np.hstack([part[1] for part in parts])


class _Table:
    """The posterior over some discrete variables, with a last axis for the rows."""

    def __init__(
        self,
        context: MixedContext,
        axes: list[int],
        groups: dict[int, Group],
        prior: Floats,
        count: int,
    ) -> None:
        self._states, self._axes, self._groups, self._count = (
            context.variables.states,
            axes,
            groups,
            count,
        )
        logs = prior + np.zeros(count)
        for group in dict.fromkeys(groups.values()):
            logs += self._spread(group, group.log_likelihoods())
        top = self._flat(logs).max(axis=0)
        self._weights = np.exp(logs - np.where(top > -math.inf, top, 0))
        totals = np.maximum(self._flat(self._weights).sum(axis=0), 1)
        self._weights /= totals
        self.log_totals = top + np.log(totals)

    def _flat(self, values: Floats) -> Floats:
        return values.reshape(-1, self._count)

    def _spread(self, group: Group, values: Floats) -> Floats:
        shape = [len(self._states[v]) if v in group.switches else 1 for v in self._axes]
        return values.reshape(*shape, -1)

    def results(self, targets: Sequence[int]) -> Iterator[Floats]:
        for target in targets:
            if self._states[target]:
                others = [at for at, axis in enumerate(self._axes) if axis != target]
                yield self._weights.sum(axis=tuple(others))
                continue
            group = self._groups[target]
            if target in group.known:
                yield np.array([group.known[target] + np.zeros(self._count), np.zeros(self._count)])
                continue
            at, systems = group.hidden[target], [case.system for case in group.cases]
            means = self._spread(group, np.array([each.means[at] for each in systems]))
            variances = self._spread(group, np.array([each.variances([at]) for each in systems]))
            mean = self._flat(self._weights * means).sum(axis=0)
            spread = self._flat(self._weights * (variances + (means - mean) ** 2)).sum(axis=0)
            yield np.array([mean, np.sqrt(spread)])
