"""Forward sampling of a directed model, a variable at a time over a block of worlds."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

import numpy as np

from likely.arrays import Array, Floats, Ints, starts_of
from likely.jit import Kernel

_SCANNED = 12  # Rows with more states than this are bisected.


class Forward:
    """Draws the last variable of each scope from its table, in the order given."""

    def __init__(
        self, sizes: Ints, scopes: Sequence[tuple[int, ...]], tables: Sequence[Floats]
    ) -> None:
        self.draws = len(scopes)
        self._arrays = (
            sizes,
            starts_of([len(scope) for scope in scopes]),
            np.fromiter(chain.from_iterable(scopes), np.int64),
            starts_of([table.size for table in tables]),
            np.concatenate([*map(_thresholds, tables), []], axis=None),
        )

    def draw(self, uniforms: Floats, worlds: Array) -> None:
        """Fill in `worlds[variable, i]`, using `uniforms[draw, i]`."""
        _draw.sized(3 * uniforms.size)(*self._arrays, uniforms, worlds)


def _thresholds(table: Floats) -> Floats:
    """Cumulative rows, in which rounding cannot lead past the last possible state."""
    cumulative = table.cumsum(axis=-1)
    return np.where(cumulative < cumulative[..., -1:], cumulative, 2.0)


@Kernel
def _draw(
    sizes: Ints,
    starts: Ints,
    members: Ints,
    table_starts: Ints,
    thresholds: Floats,
    uniforms: Floats,
    worlds: Array,
) -> None:
    count = worlds.shape[1]
    rows = np.zeros(count, np.uint32)
    for draw in range(len(starts) - 1):
        child = members[starts[draw + 1] - 1]
        size, states, points = sizes[child], worlds[child], uniforms[draw]
        table, stride = thresholds[table_starts[draw] :], size
        for i in range(count):
            rows[i] = states[i] = 0
        for at in range(starts[draw + 1] - 2, starts[draw] - 1, -1):
            parent = worlds[members[at]]
            for i in range(count):
                rows[i] += parent[i] * stride
            stride *= sizes[members[at]]
        if size <= _SCANNED:
            for state in range(size - 1):
                column = table[state:]
                for i in range(count):
                    states[i] += column[rows[i]] <= points[i]
            continue
        for i in range(count):
            low, span = 0, size
            while span > 1:
                half = span // 2
                low += half * (table[rows[i] + low + half - 1] <= points[i])
                span -= half
            states[i] = low
