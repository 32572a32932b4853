"""Scores of families. A graph's score is the sum of those of its variables with their parents."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from typing import Protocol

import numpy as np

from likely.arrays import Floats, Ints
from likely.errors import TooLarge
from likely.jit import Kernel, inlined, inner
from likely.learning.bitsets import Slots, bits_of, extended_counts
from likely.learning.counting import Scopes
from likely.learning.parts import Parts
from likely.learning.rows import Census, Rows
from likely.threads import in_parallel

Family = tuple[int, tuple[int, ...]]  # A variable, and its parents in rising order.

SCORES = {"bic": "BIC", "bdeu": "BDeu"}

_MOST_COUNTS = 2**25  # For one family. A larger one is no candidate.
_COUNTS_AT_ONCE, _REMOTE_COUNTS_AT_ONCE = 2**16, 2**22
_THREADED_WORK = 2**21
_FRACTION = 2.0**-16  # Weights that are not whole are rounded to this, so that sums are exact.
_MOST_WEIGHT = 1e13


class Score(Protocol):
    """All that a search knows of the data. Higher is better."""

    variables: int
    rows: float
    tolerance: float  # Smaller differences are rounding errors.

    def around(self, families: Sequence[Family]) -> Floats:
        """A row for each family: its score with each variable added to its parents or taken away.

        At the child's own position is the score of the family as it is.
        """


class CountScore:
    """BIC, BDeu with `imaginary` rows, or the bare log likelihood, on complete discrete rows."""

    def __init__(
        self, data: Parts[Rows], census: Census, sizes: list[int], kind: str, imaginary: float
    ) -> None:
        if census.weight > _MOST_WEIGHT:
            raise TooLarge(
                f"The weights sum to {census.weight:.3g}; the limit is {_MOST_WEIGHT:g}."
            )
        self.variables, self.rows = len(sizes), census.weight
        self.tolerance = 1e-9 + 1e-12 * census.weight * math.log(census.weight + 2)
        self._sizes, self._slots = sizes, Slots(sizes)
        self._known: dict[tuple[int, ...], float] = {}
        self._words = census.rows / 64
        unit = _FRACTION if census.is_fractional else 1.0
        self._bits = data.map(bits_of, self._slots, unit).whole()
        self._at_once = _REMOTE_COUNTS_AT_ONCE if data.is_remote else _COUNTS_AT_ONCE
        penalty = max(math.log(census.weight), 0.0) / 2 if kind == "bic" else 0.0
        imaginary = imaginary if kind == "bdeu" else 0.0
        tabulated = _n_log_n()[: 0 if imaginary or census.is_fractional else None]
        self._terms = unit, penalty, float(imaginary), tabulated

    def around(self, families: Sequence[Family]) -> Floats:
        batches: list[list[tuple[int, ...]]] = [[]]
        held = total = 0
        for child, parents in families:
            counts = math.prod([self._sizes[v] for v in (*parents, child)]) * self._slots.width
            if counts > 8 * _MOST_COUNTS:
                raise TooLarge("A variable has too many states, or too many required parents.")
            if held and held + counts > self._at_once:
                batches.append([])
                held = 0
            batches[-1].append((*parents, child))
            held, total = held + counts, total + counts
        if len(batches) == 1:
            return self._scored(batches[0])
        if self._bits.is_remote or total * self._words < _THREADED_WORK:
            return np.concatenate([self._scored(batch) for batch in batches])
        return np.concatenate(in_parallel(self._scored, batches))

    def _scored(self, batch: list[tuple[int, ...]]) -> Floats:
        slots, families = self._slots, Scopes(batch, self._sizes)
        counts = self._bits.total(extended_counts, slots, families)
        scores, sums = np.zeros((len(batch), self.variables)), np.zeros(slots.width, np.int64)
        layout = slots.width, slots.starts, families.members, families.starts, families.places
        _score.sized(3 * len(counts))(counts, *layout, *self._terms, slots.sizes, sums, scores)
        for family, row in zip(batch, scores, strict=True):
            self._known[family] = float(row[family[-1]])
        return scores

    def of(self, graph: Sequence[tuple[int, ...]]) -> float:
        """A graph's score. After a search, its families are mostly known."""
        families = list(enumerate(graph))
        if unknown := [(v, its) for v, its in families if (*its, v) not in self._known]:
            self.around(unknown)
        return math.fsum(self._known[*parents, child] for child, parents in families)


@cache
def _n_log_n() -> Floats:
    numbers = np.arange(2.0**15)
    return numbers * np.log(np.maximum(numbers, 1))


@inlined
def _term(units: int, unit: float, imaginary: float, tabulated: Floats) -> float:
    """What a count adds to the score for a cell, and takes from it for a setting of the parents."""
    if units < len(tabulated):
        return tabulated[np.uint64(units)]
    return _computed_term(units * unit, imaginary)


@inner
def _computed_term(count: float, imaginary: float) -> float:
    if not count:
        return 0.0
    if imaginary:
        return math.lgamma(imaginary + count) - math.lgamma(imaginary)
    return count * math.log(count)


@Kernel.without_allocation
def _score(
    counts: Ints,
    width: int,
    slots: Ints,
    members: Ints,
    starts: Ints,
    places: Ints,
    unit: float,
    penalty: float,
    imaginary: float,
    tabulated: Floats,
    sizes: Ints,
    sums: Ints,
    scores: Floats,
) -> None:
    for family in range(len(starts) - 1):
        table, row = counts[places[family] * width : places[family + 1] * width], scores[family]
        child = members[starts[family + 1] - 1]
        states = sizes[child]
        settings = (places[family + 1] - places[family]) // states
        _with_each(table, sums, slots, sizes, states, unit, imaginary / settings, tabulated, row)
        for other in range(len(row)):
            row[other] -= penalty * (states - 1) * settings * sizes[other]
            if len(table) * sizes[other] > _MOST_COUNTS:
                row[other] = -math.inf
        inner_settings = 1
        for at in range(starts[family + 1] - 1, starts[family] - 1, -1):
            size = 1 if members[at] == child else sizes[members[at]]
            left = settings // size
            row[members[at]] = (
                _without(
                    table, width, states, size, inner_settings, unit, imaginary / left, tabulated
                )
                - penalty * (states - 1) * left
            )
            inner_settings *= size


@inner
def _with_each(
    table: Ints,
    sums: Ints,
    slots: Ints,
    sizes: Ints,
    states: int,
    unit: float,
    imaginary: float,
    tabulated: Floats,
    row: Floats,
) -> None:
    """Add up the family's terms with each variable as a further parent."""
    width = len(sums)
    for setting in range(0, len(table), states * width):
        live = 0
        for cell in range(setting, setting + states * width, width):
            live += table[cell] > 0
        if live == 0 or (live == 1 and not imaginary):  # A certain child has nothing to gain.
            continue
        for slot in range(width):
            sums[slot] = 0
        for cell in range(setting, setting + states * width, width):
            if table[cell]:
                counts = table[cell : cell + width]
                for slot in range(width):
                    sums[slot] += counts[slot]
                _add_terms(counts, slots, sizes, 1.0, unit, imaginary / states, tabulated, row)
        _add_terms(sums, slots, sizes, -1.0, unit, imaginary, tabulated, row)


@inlined
def _add_terms(
    counts: Ints,
    slots: Ints,
    sizes: Ints,
    sign: float,
    unit: float,
    imaginary: float,
    tabulated: Floats,
    row: Floats,
) -> None:
    for other in range(len(row)):
        rest, total, share = counts[0], 0.0, imaginary / sizes[other] if imaginary else 0.0
        for slot in range(slots[other], slots[other + 1]):
            units = counts[np.uint64(slot)]
            rest -= units
            total += _term(units, unit, share, tabulated)
        row[other] += sign * (total + _term(rest, unit, share, tabulated))


@inner
def _without(
    table: Ints,
    width: int,
    states: int,
    size: int,
    inner_settings: int,
    unit: float,
    imaginary: float,
    tabulated: Floats,
) -> float:
    """The family's terms with one parent summed out. It has `size` states."""
    total, stride = 0.0, inner_settings * states * width
    for outer in range(0, len(table), size * stride):
        for setting in range(outer, outer + stride, states * width):
            whole = 0
            for cell in range(setting, setting + states * width, width):
                units = 0
                for state in range(size):
                    units += table[cell + state * stride]
                whole += units
                total += _term(units, unit, imaginary / states, tabulated)
            total -= _term(whole, unit, imaginary, tabulated)
    return total
