"""Count how often each setting of some variables occurs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np

from likely.arrays import Array, Floats, Ints, starts_of
from likely.jit import Kernel
from likely.learning.rows import Rows
from likely.threads import in_parallel

_BLOCK = 1024
_CELLS_PER_PART = 2**19
_UNWEIGHTED = np.zeros(0)


class Scopes:
    """Lists of variables, whose tables lie end to end with the last variable running fastest."""

    def __init__(self, scopes: Sequence[Sequence[int]], sizes: Sequence[int]) -> None:
        self.shapes = [tuple([sizes[variable] for variable in scope]) for scope in scopes]
        self.sizes = np.array(sizes, np.int64)
        self.members = np.fromiter(chain.from_iterable(scopes), np.int64)
        self.starts = starts_of([len(scope) for scope in scopes])
        self.places = starts_of([math.prod(shape) for shape in self.shapes])

    def tables(self, entries: Array) -> list[Array]:
        return tables_in(entries, self.shapes)


def tables_in(entries: Array, shapes: Sequence[tuple[int, ...]]) -> list[Array]:
    tables, start = [], 0
    for shape in shapes:
        tables.append(entries[start : (start := start + math.prod(shape))].reshape(shape))
    return tables


def count(rows: Rows, scopes: Scopes) -> Floats:
    """Each scope's table of counts, from the rows that have no blank in it.

    Variables beyond those of the rows are blank throughout.
    """
    counts = np.zeros(scopes.places[-1])
    kernel = _count.sized(len(rows) * len(scopes.members) / 2)
    weights = _UNWEIGHTED if rows.weights is None else np.require(rows.weights, requirements="W")
    layout = scopes.sizes, scopes.members, scopes.starts, scopes.places
    total, step = len(scopes.shapes), _CELLS_PER_PART // (len(rows) + 1) + 1
    in_parallel(
        lambda first: kernel(rows.codes, weights, *layout, first, min(first + step, total), counts),
        range(0, total, step),
    )
    return counts


@Kernel
def _count(
    codes: Array,
    weights: Floats,
    sizes: Ints,
    members: Ints,
    starts: Ints,
    places: Ints,
    first: int,
    stop: int,
    counts: Floats,
) -> None:
    cells = np.zeros(_BLOCK, np.int32)
    for scope in range(first, stop):
        last = 0
        for at in range(starts[scope], starts[scope + 1]):
            last = max(last, members[at])
        if last >= len(codes):
            continue
        table = counts[places[scope] : places[scope + 1]]
        whole = np.zeros(len(table) + 1, np.int64)  # Adding integers has the shorter latency.
        for start in range(0, codes.shape[1], _BLOCK):
            used = min(_BLOCK, codes.shape[1] - start)
            for row in range(used):
                cells[row] = 0
            for at in range(starts[scope], starts[scope + 1]):
                states, size = codes[members[at], start:], np.int32(sizes[members[at]])
                for row in range(used):
                    is_known = (cells[row] >= 0) & (states[row] >= 0)
                    cells[row] = cells[row] * size + states[row] if is_known else -1
            if len(weights):
                for row in range(used):
                    if cells[row] >= 0:
                        table[cells[row]] += weights[start + row]
            else:
                for row in range(used):
                    whole[np.uint32(cells[row] + 1)] += 1
        for cell in range(len(table)):
            table[cell] += whole[cell + 1]
