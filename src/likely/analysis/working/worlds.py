"""The textbook way, where the worlds are few: select them, sum out, and normalise."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from likely.analysis.questions import Case
from likely.analysis.working.notation import Notation
from likely.analysis.working.relevance import Relevance
from likely.arrays import Array, Floats
from likely.engine.machine import exponentiated
from likely.inference.circuits import evaluate
from likely.inference.expansion import full_table
from likely.inference.findings import Holds
from likely.language.binding import Bound, Value, variables_in
from likely.structure.descriptions import JointDescription, NetworkDescription
from likely.views.documents import Block, Equation, Grid, Ratio, Step
from likely.views.text import number

_MOST_SHOWN, _MOST_TRIED = 40, 4096
_MOST_FACTORS, _MOST_ENTRIES = 10, 2**20
_SMALLEST = 1e-290


class Outcomes(NamedTuple):
    """What is asked of each world, and how its values there are written."""

    bounds: Sequence[Bound]
    name: Callable[[Sequence[Value]], str]
    is_event: bool

    @property
    def variables(self) -> set[int]:
        return {variable for bound in self.bounds for variable in variables_in(bound)}


class _World(NamedTuple):
    states: list[str]
    factors: list[float]
    outcome: tuple[Value, ...]

    @property
    def weight(self) -> float:
        return math.prod(self.factors)


def by_worlds(
    case: Case, notation: Notation, relevance: Relevance, outcomes: Outcomes
) -> list[Step]:
    free = sorted(relevance.ancestors - relevance.fixed.keys())
    worlds = _worlds(case, relevance, outcomes, free)
    if not worlds:
        return []
    is_exact = all(isinstance(finding, Holds) for finding in case.findings)
    is_probability = is_exact and isinstance(
        relevance.description, JointDescription | NetworkDescription
    )
    names = [case.context.variables.names[variable] for variable in free]
    steps = [_selection(worlds, names, notation, outcomes, is_probability)]
    keys = [(True,), (False,)] if outcomes.is_event else sorted({w.outcome for w in worlds})
    sums = {outcomes.name(key): [w.weight for w in worlds if w.outcome == key] for key in keys}
    if is_probability and not case.findings:
        wanted = list(sums.items())[: 1 if outcomes.is_event else None]
        return [*steps, Step("Sum out", tuple(_sum(notation.p(n), terms) for n, terms in wanted))]
    labels = [
        notation.p(name, notation.evidence) if is_probability else f"weight({name})"
        for name in sums
    ]
    summed = Step("Sum out", tuple(map(_sum, labels, sums.values())))
    total = notation.p(notation.evidence) if is_probability else "total"
    return [*steps, summed, _normalising(total, sums, notation, outcomes)]


def _worlds(
    case: Case, relevance: Relevance, outcomes: Outcomes, free: list[int]
) -> list[_World] | None:
    """The possible worlds that fit the evidence, if they are few enough to show."""
    variables, factors = case.context.variables, relevance.factors
    sizes = [len(variables.states[variable]) for variable in free]
    if relevance.awaits_decisions or math.prod(sizes) > _MOST_TRIED:
        return None
    if max(len(free), len(factors)) > _MOST_FACTORS:
        return None
    if any(math.prod(len(variables.states[v]) for v in f.scope) > _MOST_ENTRIES for f in factors):
        return None
    count = math.prod(sizes)
    states: list[Array] = [np.array(relevance.fixed.get(v, 0)) for v in range(len(variables))]
    for variable, column in zip(free, np.indices(sizes).reshape(len(free), count), strict=True):
        states[variable] = column
    entries = [
        _table(case, relevance, f.source)[tuple(states[v] for v in f.scope)] for f in factors
    ]
    fits = np.ones(count, np.bool_)
    for finding in case.findings:
        if isinstance(finding, Holds):
            fits &= np.array(_values(finding.proposition, states, count), np.bool_)
        else:
            entries.append(exponentiated(finding.logs)[states[finding.variable]])
    columns = np.array([np.broadcast_to(each, count) for each in entries]).reshape(-1, count)
    (kept,) = (fits & columns.all(axis=0)).nonzero()
    if len(kept) > _MOST_SHOWN:
        return None
    values = list(zip(*(_values(bound, states, count) for bound in outcomes.bounds), strict=True))
    worlds = [
        _World(
            [str(variables.states[v][states[v][at]]) for v in free],
            columns[:, at].tolist(),
            values[at],
        )
        for at in kept
    ]
    return worlds if all(_SMALLEST < world.weight < 1 / _SMALLEST for world in worlds) else None


def _table(case: Case, relevance: Relevance, source: int) -> Floats:
    if isinstance(relevance.description, NetworkDescription):
        return full_table(relevance.description, source)
    return case.context.factors.tables[source]


def _values(bound: Bound, states: Sequence[Array], count: int) -> list[Value]:
    found, values = evaluate(bound, states)
    return [values[at] for at in np.broadcast_to(found, count)]


def _selection(
    worlds: list[_World], names: list[str], notation: Notation, outcomes: Outcomes, is_chance: bool
) -> Step:
    has_products = len(worlds[0].factors) > 1
    mark = ["asked"] if outcomes.is_event else []
    header = (*names, *mark, *["product"] * has_products, "probability" if is_chance else "weight")
    rows = [
        (
            *world.states,
            *["yes" if world.outcome[0] else "no"] * outcomes.is_event,
            *[" × ".join(map(number, world.factors))] * has_products,
            number(world.weight),
        )
        for world in worlds
    ]
    marked = [at for at, world in enumerate(worlds) if outcomes.is_event and world.outcome[0]]
    lead = f"These are the possible worlds{' that fit the evidence' if notation.evidence else ''}."
    return Step("Select the worlds", (lead, Grid(header, tuple(rows), 1, tuple(marked))))


def _sum(label: str, terms: Sequence[float]) -> Equation:
    written = [" + ".join(map(number, terms))] if len(terms) > 1 else []
    return Equation((label, *written, number(math.fsum(terms))))


def _normalising(
    label: str, sums: dict[str, list[float]], notation: Notation, outcomes: Outcomes
) -> Step:
    masses = {name: math.fsum(terms) for name, terms in sums.items()}
    total = math.fsum(masses.values())
    blocks: list[Block] = [_sum(label, list(masses.values()))]
    for name, mass in list(masses.items())[: 1 if outcomes.is_event else None]:
        asked = notation.p(name, given=notation.evidence)
        blocks.append(Equation((asked, Ratio(number(mass), number(total)), number(mass / total))))
    return Step("Normalise", tuple(blocks))
