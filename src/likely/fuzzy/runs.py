"""The centroid of clipped curved sets under max or sum, from integrals that are worked out once.

As in `layers`, each set owns a band of levels wherever the sets keep one order. Here a set's part
is a run: a table of its integral from its low end, fine enough for a chord to bridge two entries.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import combinations, pairwise

import numpy as np

from likely.arrays import Floats, Ints
from likely.fuzzy.landmarks import subdivided
from likely.fuzzy.operators import TINY
from likely.jit import inlined, inner

_TOLERANCE = 4e-8  # The area between a chord and its curve, as a share of the clipped set's.
_MOST_SETS, _MOST_ENTRIES, _MOST_RUNS = 64, 500_000, 50_000
_ORIGIN, _COUNT, _RUNS = range(3)
_SOURCE, _STAYS, _START, _ENTRIES, _SIZE = range(5)
_SHARES = np.linspace(0, 1, 5)
_BOOLE = np.array([7, 32, 12, 32, 7]) / 90

Degrees = Callable[[Floats], Floats]  # Those of every set, along a new first axis.


class Integrals:
    """The area and moment of each set in each segment of a grid that is fine enough for all."""

    def __init__(self, edges: Floats, grid: Floats, degrees: Degrees) -> None:
        self.origin, self._edges, self._grid = (edges[0] + edges[-1]) / 2, edges, grid
        nodes, widths = _nodes(grid[:-1], grid[1:]), np.diff(grid)
        self._values = degrees(nodes)
        self.areas = self._values @ _BOOLE * widths
        self.moments = (self._values * (nodes - self.origin)) @ _BOOLE * widths

    def table(self, sets: Sequence[int], *, adds: bool) -> list[float] | None:
        """The runs for activations of these sets, unless they are too many."""
        values = self._values
        order = np.argsort(-values[:, :, 2] * (not adds), axis=0, kind="stable")
        sources = [np.flatnonzero(np.equal(sets, at)) for at in range(len(values))]
        runs, columns, size = [], [], 0
        for first, after in pairwise(_breaks(self._edges, self._grid, values, order)):
            for rank, at in enumerate(order[:, first].tolist()):
                if values[at, first:after].any():
                    columns += self._columns(at, first, after)
                    entries, stays = after - first + 1, rank > 0 and not adds
                    runs += [[source, stays, size, entries] for source in sources[at]]
                    size += 4 * entries
            if len(runs) > _MOST_RUNS:
                return None
        return np.concatenate([[self.origin, len(runs)], *runs, *columns]).tolist()

    def _columns(self, at: int, first: int, after: int) -> list[Floats]:
        ys = np.append(self._values[at, first:after, 0], self._values[at, after - 1, -1])
        way = 1 if ys[0] <= ys[-1] else -1
        xs = self._grid[first : after + 1][::way] - self.origin
        parts = (part[at, first:after][::way] for part in (self.areas, self.moments))
        return [np.maximum.accumulate(ys[::way]), xs, *(np.append(0, p.cumsum()) for p in parts)]


def integrals(edges: Floats, degrees: Degrees, count: int) -> Integrals | None:
    """For `count` sets that are monotonic between the edges, unless that takes too fine a grid."""
    grid = _refined(subdivided(edges, 2), degrees, count) if count <= _MOST_SETS else None
    if grid is None:
        return None
    crossings = _crossings(grid, degrees(_nodes(grid[:-1], grid[1:])[:, ::4]))
    return Integrals(edges, np.union1d(grid, crossings), degrees)


def _nodes(starts: Floats, ends: Floats) -> Floats:
    """Five places in each segment. Its ends are moved inside, clear of any vertical edge."""
    nodes = starts[:, None] + (ends - starts)[:, None] * _SHARES
    nodes[:, 0], nodes[:, -1] = np.nextafter(starts, ends), np.nextafter(ends, starts)
    return nodes


def _refined(grid: Floats, degrees: Degrees, count: int) -> Floats | None:
    starts, ends, found, allowed = grid[:-1], grid[1:], [grid], None
    while len(starts):
        if sum(map(len, found)) * count > _MOST_ENTRIES:
            return None
        values, widths = degrees(_nodes(starts, ends)), ends - starts
        if allowed is None:  # Clipped at any level, a set is at least as wide as its area is.
            peaks = np.maximum(values.max(axis=(1, 2)), TINY)
            allowed = _TOLERANCE * (values @ _BOOLE @ widths / peaks)[:, None]
        chords = values[..., :1] + (values[..., -1:] - values[..., :1]) * _SHARES
        bulge, low = np.abs(values - chords).max(axis=2), np.maximum(values.min(axis=2), TINY)
        coarse = ((np.minimum(bulge, low) / low * widths > allowed) & (bulge > TINY)).any(axis=0)
        middles = (starts + ends) / 2
        coarse &= (starts < middles) & (middles < ends)
        found.append(middles[coarse])
        starts, ends = np.append(starts[coarse], found[-1]), np.append(found[-1], ends[coarse])
    return np.sort(np.concatenate(found))


def _crossings(grid: Floats, ends: Floats) -> Floats:
    found = [grid[:0]]
    for one, other in combinations(ends, 2):
        left, right = (one - other).T
        at = np.flatnonzero(np.sign(left) * np.sign(right) < 0)
        found.append(grid[at] + (grid[at + 1] - grid[at]) * (left[at] / (left[at] - right[at])))
    return np.concatenate(found)


def _breaks(edges: Floats, grid: Floats, values: Floats, order: Ints) -> list[int]:
    """The segments at which the sets change their order, or one of them turns or jumps."""
    at = np.searchsorted(grid, edges)
    starts, ends = values[:, at[:-1], 0], values[:, at[1:] - 1, -1]
    ways = np.sign(ends - starts)
    jumps = np.abs(starts[:, 1:] - ends[:, :-1]) > 1e-9 * ends[:, :-1]
    turns = at[1:-1][((ways[:, 1:] != ways[:, :-1]) | jumps).any(axis=0)]
    swaps = np.flatnonzero((order[:, 1:] != order[:, :-1]).any(axis=0)) + 1
    return sorted({0, len(grid) - 1, *turns.tolist(), *swaps.tolist()})


@inner
def run_centroid(
    table: Floats, strengths: Ints, registers: Floats, lanes: int, out: Floats, scratch: Floats
) -> None:
    area, covered, count = scratch[:lanes], scratch[lanes:], int(table[_COUNT])
    for lane in range(len(out)):
        out[lane] = area[lane] = covered[lane] = 0.0
    for run in range(count):
        at = _RUNS + run * _SIZE
        strength = registers[strengths[int(table[at + _SOURCE])] * lanes :]
        columns, entries = (
            table[_RUNS + count * _SIZE + int(table[at + _START]) :],
            int(table[at + _ENTRIES]),
        )
        stays, top = table[at + _STAYS], columns[entries - 1]
        for lane in range(len(out)):
            below = covered[lane] * stays
            above = covered[lane] = max(below, strength[lane])
            if min(above, top) > below:
                upper, lower = _clipped(columns, entries, above), _clipped(columns, entries, below)
                area[lane] += upper[0] - lower[0]
                out[lane] += upper[1] - lower[1]
    for lane in range(len(out)):
        out[lane] = table[_ORIGIN] + out[lane] / area[lane] if area[lane] > TINY else np.nan


@inlined
def _clipped(columns: Floats, entries: int, level: float) -> tuple[float, float]:
    """The area and moment of a run below a level. Its columns are y, x, area and moment."""
    if level >= columns[entries - 1]:
        return columns[3 * entries - 1], columns[4 * entries - 1]
    x, peak, area, moment = columns[entries], columns[2 * entries - 1], 0.0, 0.0
    if level > columns[0]:
        at, left = 0, entries - 1
        while left > 1:
            half = left >> 1
            at += half * (columns[at + half] <= level)
            left -= half
        y, start = columns[at], columns[entries + at]
        x = start + (columns[entries + at + 1] - start) * ((level - y) / (columns[at + 1] - y))
        part = abs(x - start) * (y + level) / 2
        area = columns[2 * entries + at] + part
        moment = columns[3 * entries + at] + part * (start + x) / 2
        moment += abs(x - start) * (x - start) * (level - y) / 12
    block = level * abs(peak - x)
    return area + block, moment + block * (peak + x) / 2
