"""Cut operations into tiles, the instructions that a run executes.

A tile has a list of outputs and a list of terms. For each output it sums, over the terms, a pack
of x times a pack of y. Both lists hold offsets that add to the tile's own, so all tiles of a dense
operation share two short lists and its numbers stay in cache.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from likely.arrays import Array, Ints
from likely.engine.layout import Layout
from likely.engine.packs import FULL, PACK
from likely.engine.schedule import LANES, MAXIMISES, NODE, TARGET, Schedule, X, Y
from likely.engine.tree import WIDTH
from likely.jit import Kernel, inner

TILE = np.dtype(
    [
        *[(name, np.uint32) for name in ("target", "x", "y")],  # Tables.
        *[(name, np.uint32) for name in ("target_at", "x_at", "y_at")],  # Offsets in them.
        *[(name, np.uint32) for name in ("target_step", "x_step", "y_step")],  # From lane to lane.
        *[(name, np.uint32) for name in ("first_output", "outputs", "first_term", "terms")],
        ("advance", np.uint32),  # From one output's terms to the next one's. 0 if they share them.
        ("growth", np.uint8),  # The binary logarithm of the products in each entry, rounded up.
        ("opens", np.bool_),  # The first tile of its operation.
        ("adds", np.bool_),  # An earlier tile has begun these outputs.
        ("splits", np.bool_),  # Tiles from here on write no entry that earlier ones wrote.
        ("maximises", np.bool_),
        ("counts", np.bool_),  # Rescaling its operands changes the total.
    ],
    align=True,
)
MASK = SIZE = 3  # Lists and axes have a column for each of TARGET, X and Y, and this one.
MAX_EXTENT = 2**32 - 1

_LONG_RUN = 48
_LIST_LENGTH = 256
_SHARED_PRODUCTS = 2**20  # An operation this large is cut so that threads can share it.
_STRIDED_COST = 4.0  # Of a pack that is not contiguous, in contiguous ones.


class Program(NamedTuple):
    tiles: Array
    lists: Array

    @property
    def packs(self) -> Array:
        """The work of each tile, in packs multiplied or stored."""
        return self.tiles["outputs"] * (self.tiles["terms"] + 1.0)


def tiled(layout: Layout, sizes: Ints, steps: Schedule) -> Program:
    room = 2 * len(steps.operations), 24 * len(steps.operations)
    cut = _cut.sized(150 * len(steps.operations))
    while True:
        tiles, lists = np.empty(room[0], TILE), np.empty((room[1], 4), np.uint32)
        room = cut(layout.nodes, layout.scopes, sizes, *steps, tiles, lists)
        if room[0] <= len(tiles) and room[1] <= len(lists):
            return Program(tiles[: room[0]], lists[: room[1]])


@Kernel
def _cut(
    nodes: Ints,
    scopes: Ints,
    sizes: Ints,
    operations: Ints,
    shapes: Ints,
    total: int,
    tiles: Array,
    lists: Array,
) -> tuple[int, int]:
    """Fill `tiles` and `lists` as far as they go, and say how long they need to be."""
    axes = np.zeros((2 * scopes.shape[1] + 2, 4), np.int64)
    axis_of = np.zeros(len(sizes), np.int64)
    tile_count, listed, counts = 0, 0, True
    for at in range(len(operations)):
        count = _collect_axes(operations, at, nodes, scopes, sizes, shapes, axis_of, axes)
        products, summed = 1.0, 1.0
        for axis in range(count):
            products *= axes[axis, SIZE]
            summed *= 1 if axes[axis, TARGET] else axes[axis, SIZE]
        _sort_axes(axes, count)
        run_axis, run = _take_run(axes, count, summed)
        target_step, x_step, y_step = axes[run_axis, TARGET], axes[run_axis, X], axes[run_axis, Y]
        x, y = (X, Y) if x_step == 1 else (Y, X)

        first_output, outputs = listed, 1
        for is_output in (True, False):
            first_term = listed
            has_run = is_output == (target_step > 0)
            length = -(-run // PACK) if has_run else 1
            for i in range(length if listed + length <= len(lists) else 0):
                for column in range(3):
                    lists[listed + i, column] = i * PACK * axes[run_axis, column]
                lanes = min(run - i * PACK, PACK) if has_run else PACK
                lists[listed + i, MASK] = FULL >> (PACK - lanes)
            limit = _LIST_LENGTH
            if is_output and products > _SHARED_PRODUCTS:
                limit = min(limit, int(products / summed / 8) // min(run, PACK))
            for axis in range(count):
                size = axes[axis, SIZE]
                fits = length * size <= limit or (length == 1 and limit == _LIST_LENGTH)
                if size > 1 and fits and is_output == (axes[axis, TARGET] > 0):
                    _repeat(lists, listed, length, axes, axis)
                    length *= size
                    axes[axis, SIZE] = 1
            for i in range(listed, min(listed + length, len(lists))):
                lists[i, X], lists[i, Y] = lists[i, x], lists[i, y]
            listed += length
            outputs = length if is_output else outputs

        repeats, rounds = 1, 1  # Tiles in all, and tiles for each stretch of the target.
        for axis in range(count):
            repeats *= axes[axis, SIZE]
            rounds *= 1 if axes[axis, TARGET] else axes[axis, SIZE]
        for i in range(repeats if tile_count + repeats <= len(tiles) else 0):
            tile = tiles[tile_count + i]
            tile["target"] = operations[at, TARGET]
            tile["x"], tile["y"] = operations[at, x], operations[at, y]
            tile["target_at"] = _offset(axes, count, TARGET, i // rounds, i % rounds)
            tile["x_at"] = _offset(axes, count, x, i // rounds, i % rounds)
            tile["y_at"] = _offset(axes, count, y, i // rounds, i % rounds)
            tile["target_step"] = target_step
            tile["x_step"], tile["y_step"] = (x_step, y_step) if x == X else (y_step, x_step)
            tile["first_output"], tile["outputs"] = first_output, outputs
            tile["first_term"], tile["terms"], tile["advance"] = first_term, listed - first_term, 0
            tile["growth"] = math.ceil(math.log2(summed))
            tile["opens"], tile["adds"], tile["splits"] = i == 0, i % rounds > 0, i % rounds == 0
            tile["maximises"], tile["counts"] = operations[at, MAXIMISES] > 0, counts
        tile_count += repeats
        counts = counts and operations[at, TARGET] != total
    return tile_count, listed


@inner
def _collect_axes(
    operations: Ints,
    at: int,
    nodes: Ints,
    scopes: Ints,
    sizes: Ints,
    shapes: Ints,
    axis_of: Ints,
    axes: Ints,
) -> int:
    """List each axis of the operation with its size and three strides. The lanes come first."""
    count = 1
    axes[0, SIZE] = shapes[operations[at, TARGET], LANES]
    for column in range(3):
        table = operations[at, column]
        node, stride = shapes[table, NODE], shapes[table, LANES]
        axes[0, column] = stride == axes[0, SIZE]
        for j in range(nodes[node, WIDTH]):
            v = scopes[node, j]
            if axis_of[v] >> 8 != at + 1:
                axis_of[v] = ((at + 1) << 8) + count
                axes[count, TARGET] = axes[count, X] = axes[count, Y] = 0
                axes[count, SIZE] = sizes[v]
                count += 1
            axes[axis_of[v] & 255, column] = stride
            stride *= sizes[v]
    return count


@inner
def _sort_axes(axes: Ints, count: int) -> None:
    """Put first the axes along which all three tables move least."""
    for i in range(2, count):
        for j in range(i, 1, -1):
            reach = max(axes[j, TARGET], max(axes[j, X], axes[j, Y]))
            if reach >= max(axes[j - 1, TARGET], max(axes[j - 1, X], axes[j - 1, Y])):
                break
            for column in range(4):
                axes[j, column], axes[j - 1, column] = axes[j - 1, column], axes[j, column]


@inner
def _take_run(axes: Ints, count: int, summed: float) -> tuple[int, int]:
    """Choose the axes that packs run along and strike them out. Gives the first and the length."""
    best_cost, best_axis, best_run, best_members = math.inf, 0, 1, 0
    for axis in range(count):
        run, members = axes[axis, SIZE], 1 << axis
        if run == 1:
            continue
        for other in range(axis + 1, count):
            continues = run < _LONG_RUN
            for column in range(3):
                continues = continues and axes[other, column] == run * axes[axis, column]
            if continues:
                run, members = run * axes[other, SIZE], members | 1 << other
        cost = 1 + _STRIDED_COST * (int(axes[axis, X] > 1) + int(axes[axis, Y] > 1))
        if axes[axis, TARGET]:
            cost += (_STRIDED_COST if axes[axis, TARGET] > 1 else 1.0) / summed
        else:
            cost += 2.0 * min(run, PACK) / summed
        cost *= -(-run // PACK) / run
        if cost < best_cost:
            best_cost, best_axis, best_run, best_members = cost, axis, run, members
    for axis in range(count):
        if best_members >> axis & 1:
            axes[axis, SIZE] = 1
    return best_axis, best_run


@inner
def _repeat(lists: Array, start: int, length: int, axes: Ints, axis: int) -> None:
    """Extend a list along one more axis."""
    for i in range(start + length, min(start + length * axes[axis, SIZE], len(lists))):
        for column in range(3):
            lists[i, column] = lists[i - length, column] + axes[axis, column]
        lists[i, MASK] = lists[i - length, MASK]


@inner
def _offset(axes: Ints, count: int, column: int, stretch: int, turn: int) -> int:
    """Where a tile starts in one table: `stretch` sets the target's axes and `turn` the others."""
    offset = 0
    for axis in range(count):
        size = axes[axis, SIZE]
        if size > 1 and axes[axis, TARGET]:
            offset += stretch % size * axes[axis, column]
            stretch //= size
        elif size > 1:
            offset += turn % size * axes[axis, column]
            turn //= size
    return offset
