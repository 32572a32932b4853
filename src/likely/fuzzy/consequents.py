"""The step that turns the activations of a Mamdani output into its value, and that step's table."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from likely.arrays import Floats
from likely.errors import TooLarge
from likely.fuzzy import machine
from likely.fuzzy.aggregate import EDGES
from likely.fuzzy.curves import CURVE_SIZE, RAMP, degrees, encoded
from likely.fuzzy.defuzzifiers import SAMPLED, scratch_size
from likely.fuzzy.landmarks import landmarks, within
from likely.fuzzy.layers import layer_table
from likely.fuzzy.operators import hedge_code, hedged
from likely.fuzzy.program import Assembler, Value
from likely.fuzzy.runs import integrals
from likely.structure.fuzzy.controllers import CONORMS, NORMS, OF_SETS, Hedge, Output
from likely.structure.fuzzy.shapes import Shape

MAX_CELLS = 2_000_000  # Sets times the pieces of the range.
_STRAIGHT_TOLERANCE, _CURVED_TOLERANCE = 1e-14, 1e-8
_CLIPPING, _SCALING = (("max", "min"), ("sum", "min")), ("sum", "product")


class Consequent(NamedTuple):
    """A term with the hedges that change its set, and the implication that activates it."""

    term: str
    hedges: tuple[Hedge, ...]
    implication: str


Activation = tuple[Consequent, Value]


def defuzzified(code: Assembler, output: Output, activations: Sequence[Activation]) -> Value:
    consequents = [consequent for consequent, _ in activations]
    strengths = [strength for _, strength in activations]
    used = {consequent.term for consequent in consequents}
    shapes = {name: t for name, t in output.terms.items() if name in used and isinstance(t, Shape)}
    edges = _edges(output, list(shapes.values()))
    if len(edges) * len(set(consequents)) > MAX_CELLS:
        raise TooLarge(
            f"The terms of {output.name} cut its range into {len(edges):,} pieces for each of "
            f"{len(set(consequents)):,} sets. The limit is {MAX_CELLS:,} in all."
        )
    ends = {name: _ends(shape, edges, bool(output.samples)) for name, shape in shapes.items()}
    straight = all(shape.is_straight for shape in shapes.values())
    if output.defuzzifier == "centroid" and not output.samples:
        quick = (
            _straight_centroid(code, output, activations, edges, ends)
            if straight
            else _curved_centroid(code, output, activations, edges, shapes)
        )
        if quick is not None:
            return quick
    tolerance = (
        SAMPLED if output.samples else _STRAIGHT_TOLERANCE if straight else _CURVED_TOLERANCE
    )
    table = [OF_SETS.index(output.defuzzifier), CONORMS.index(output.aggregation), len(edges) - 1]
    numbers = [*table, tolerance, *edges.tolist(), *_listed(consequents, shapes, ends, len(edges))]
    work = len(edges) * min(len(activations), 5) * (4 if output.samples else 100)
    value = code.step(machine.DEFUZZIFY, strengths, numbers)
    return code.needs(value, work=work, scratch=scratch_size(len(activations)))


def _operators(output: Output, activations: Sequence[Activation]) -> tuple[str, ...]:
    return output.aggregation, *{consequent.implication for consequent, _ in activations}


def _straight_centroid(
    code: Assembler,
    output: Output,
    activations: Sequence[Activation],
    edges: Floats,
    ends: dict[str, Floats],
) -> Value | None:
    """In closed form, if the operators and hedges allow."""
    consequents, strengths = zip(*activations, strict=True)
    curved = {consequent.hedges for consequent in consequents} - {(), ("not",)}
    if (
        curved
        or _operators(output, activations) not in _CLIPPING
        or len(edges) * len(consequents) > MAX_CELLS
    ):
        return None
    sets = np.array([1 - ends[c.term] if c.hedges else ends[c.term] for c in consequents])
    lines = layer_table(edges, sets, adds=output.aggregation == "sum")
    return (
        code.needs(code.step(machine.LAYERS, strengths, lines), work=len(lines)) if lines else None
    )


def _curved_centroid(
    code: Assembler,
    output: Output,
    activations: Sequence[Activation],
    edges: Floats,
    shapes: dict[str, Shape],
) -> Value | None:
    """From integrals that are worked out once, if the operators allow."""
    consequents, strengths = zip(*activations, strict=True)
    operators = _operators(output, activations)
    if operators not in (*_CLIPPING, _SCALING):
        return None
    places = {consequent: at for at, consequent in enumerate(dict.fromkeys(consequents))}
    sets = [places[consequent] for consequent in consequents]
    every = partial(_set_degrees, [(shapes[each.term], each.hedges) for each in places])
    if not (found := integrals(edges, every, len(places))):
        return None
    if operators == _SCALING:
        areas, moments = found.areas.sum(axis=1)[sets], found.moments.sum(axis=1)[sets]
        sums = (code.step(machine.LINEAR, strengths, [0, *each]) for each in (moments, areas))
        return code.step(machine.LINEAR, [code.function("/", *sums)], [found.origin, 1])
    runs = found.table(sets, adds=output.aggregation == "sum")
    return code.needs(code.step(machine.RUNS, strengths, runs), work=20 * runs[1]) if runs else None


def _set_degrees(sets: Sequence[tuple[Shape, tuple[Hedge, ...]]], x: Floats) -> Floats:
    found = np.array([degrees(shape, x) for shape, _ in sets])
    for at, (_, hedges) in enumerate(sets):
        for hedge in reversed(hedges):
            found[at] = hedged(hedge_code(hedge), found[at])
    return found


def _edges(output: Output, shapes: Sequence[Shape]) -> Floats:
    if output.samples:
        return np.append(np.linspace(output.low, output.high, output.samples), output.high)
    return within(np.concatenate([landmarks(shape) for shape in shapes]), output.low, output.high)


def _ends(shape: Shape, edges: Floats, sampled: bool) -> Floats:
    """The degrees at both ends of each cell. At a vertical edge, the one on the cell's side."""
    places = np.stack([edges[:-1], edges[1:]], axis=1)
    if sampled or not shape.is_straight:
        return degrees(shape, places)
    xs, ys = np.array(shape.points).T
    after = np.searchsorted(xs, edges[:-1], side="right")[:, None]
    left, right = np.maximum(after - 1, 0), np.minimum(after, len(xs) - 1)
    foot, top = np.where(ys[left] < ys[right], [left, right], [right, left])
    run = np.where(left == right, np.inf, xs[top] - xs[foot])
    return ys[foot] + (ys[top] - ys[foot]) * ((places - xs[foot]) / run)


def _listed(
    consequents: Sequence[Consequent], shapes: dict[str, Shape], ends: dict[str, Floats], edges: int
) -> list[float]:
    """The implication and the place of the set for each activation, and then the sets."""
    start = EDGES + edges + 2 * len(consequents)
    places: dict[Consequent, int] = {}
    sets: list[float] = []
    for consequent in dict.fromkeys(consequents):
        places[consequent], shape = start + len(sets), shapes[consequent.term]
        sets += [RAMP] * CURVE_SIZE if shape.is_straight else encoded(shape)
        sets += [len(consequent.hedges), *map(hedge_code, reversed(consequent.hedges))]
        sets += ends[consequent.term].ravel().tolist()
    listed = [(NORMS.index(each.implication), places[each]) for each in consequents]
    return [*(number for pair in listed for number in pair), *sets]
