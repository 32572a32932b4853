"""Improve a contraction tree by simulated annealing over rotations, (a b) c to (a c) b."""

from __future__ import annotations

import numpy as np

from likely.arrays import Floats, Ints
from likely.engine.ordering import next_random
from likely.engine.tree import (
    ENTRIES,
    LEFT,
    PRODUCTS,
    RIGHT,
    ROLE,
    STORE_COST,
    WIDTH,
    Tree,
    mark,
    unmarked,
)
from likely.jit import Kernel
from likely.progress import Progress

_MOVES_PER_CALL = 2_000_000  # Python gets a turn this often, so that Ctrl-C works.
_STAGES = 16
_HEAT = 0.15
_NEGLIGIBLE = 0.01  # Steps this far below the average are left alone.


def annealed(tree: Tree, sizes: Ints, moves: int, progress: Progress) -> Tree:
    """The cheapest tree seen in about `moves` tries, cooling all the while."""
    best, current, seed = tree, tree.copy(), moves % 2**30 + 1
    stages = max(_STAGES, moves // _MOVES_PER_CALL)
    for stage in range(stages):
        temperature = _HEAT * (1 - (stage + 1) / stages) + 0.005
        (steps,) = (
            current.figures[:, PRODUCTS] > _NEGLIGIBLE * current.cost / len(tree.nodes)
        ).nonzero()
        sweeps = max(moves // stages // len(steps), 1)
        seed = _rotate.compiled(*current, sizes, steps, sweeps, temperature, seed)
        if current.cost < best.cost:
            best = current.copy()
        progress.advance()
    return best


@Kernel
def _rotate(
    nodes: Ints,
    scopes: Ints,
    figures: Floats,
    sizes: Ints,
    steps: Ints,
    sweeps: int,
    temperature: float,
    seed: int,
) -> int:
    first_step = (len(nodes) + 1) // 2
    outside = np.zeros(len(sizes), np.int64)
    inside = np.zeros(len(sizes), np.int64)
    scope = np.zeros(2 * scopes.shape[1] + 1, np.int64)
    for stamp in range(1, sweeps * len(steps) + 1):
        top = steps[stamp % len(steps)]
        seed = next_random(seed)
        side, turn = seed >> 8 & 1, seed >> 9 & 1
        if nodes[top, side] < first_step:
            side = LEFT + RIGHT - side
        lower, c = nodes[top, side], nodes[top, LEFT + RIGHT - side]
        if lower < first_step or nodes[lower, ROLE] != nodes[top, ROLE]:
            continue
        a, b = nodes[lower, LEFT + RIGHT - turn], nodes[lower, turn]
        mark(top, stamp, outside, nodes, scopes)
        mark(b, stamp, outside, nodes, scopes)
        width, entries = 0, 1.0
        lower_products = 1.0
        for part in (a, c):
            for j in range(nodes[part, WIDTH]):
                v = scope[width] = scopes[part, j]
                fresh = inside[v] != stamp
                stays = fresh & (outside[v] == stamp)
                inside[v] = stamp
                width += stays
                entries *= 1 + stays * (sizes[v] - 1)
                lower_products *= 1 + fresh * (sizes[v] - 1)
        top_products = entries * unmarked(b, stamp, inside, sizes, nodes, scopes)
        before = (
            figures[top, PRODUCTS] + figures[lower, PRODUCTS] + STORE_COST * figures[lower, ENTRIES]
        )
        after = top_products + lower_products + STORE_COST * entries
        if after > before:
            seed = next_random(seed)
            if after > before * (2147483647 / seed) ** temperature:
                continue
        if width > scopes.shape[1]:
            continue
        nodes[lower, turn], nodes[top, LEFT + RIGHT - side], nodes[lower, WIDTH] = c, b, width
        for j in range(width):
            scopes[lower, j] = scope[j]
        figures[lower, ENTRIES], figures[lower, PRODUCTS] = entries, lower_products
        figures[top, PRODUCTS] = top_products
    return seed
