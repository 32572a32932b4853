"""Greedy elimination orders, in near-linear time on sparse graphs.

A variable's fill is the weight of the pairs among its neighbours, less the pairs already joined.
Both parts are kept up to date edge by edge, so a hub is never rescanned.
"""

from __future__ import annotations

import math

import numpy as np

from likely.arrays import Array, Floats, Ints
from likely.engine.problem import ABSENT, KEPT, Leaves
from likely.jit import Kernel, inner

MIN_FILL, WEIGHTED_MIN_FILL, MIN_WEIGHT = 0, 1, 2
MAX_WIDTH = 48  # A table over more variables than this is out of reach, even in slices.

# Columns of the figures kept for each variable. Sums run over its neighbours.
WEIGHT, LOG_SIZE, DEGREE, WEIGHT_SUM, SQUARE_SUM, JOINED, LOG_CLIQUE, BIAS, KEY = range(9)
OUT_OF_ROOM = -1


def elimination_order(
    leaves: Leaves, rule: int, noise: float = 0.0, seed: int = 1
) -> tuple[Ints, float, int, int]:
    """An order of the variables present, and its work, its width and the edges that it took.

    Summed variables come first, then maximised ones, then kept ones. Past `MAX_WIDTH` the work is
    infinite and the rest of the order is only a guess.
    """
    order = np.empty(np.count_nonzero(leaves.roles != ABSENT), np.int64)
    room = 8 * len(leaves.members) + 64
    search = _search.sized(150 * len(leaves.members))
    while True:
        work, width, edges = search(
            leaves.sizes,
            leaves.roles,
            leaves.starts,
            leaves.members,
            rule,
            noise,
            seed,
            room,
            order,
        )
        if edges != OUT_OF_ROOM:
            return order, work, width, edges
        room *= 4


@inner
def next_random(state: int) -> int:
    """Lehmer's generator, over 1 to 2**31 - 2. It behaves alike compiled and not."""
    return state * 48271 % 2147483647


@Kernel
def _search(
    sizes: Ints,
    roles: Ints,
    starts: Ints,
    members: Ints,
    rule: int,
    noise: float,
    seed: int,
    room: int,
    order: Ints,
) -> tuple[float, int, int]:
    count = len(sizes)
    figures = np.zeros((count, 9))
    # Adjacency lists: row v is the head of v's list and its state; later rows are (next, member).
    links = np.zeros((count + 2 * room + 1, 2), np.int64)
    links[-1, 0] = count
    capacity = 64
    while capacity < 2 * room:
        capacity *= 2
    edges = np.zeros(capacity, np.int64)
    heap = np.zeros((count, 2), np.int64)  # The variable at each place; each variable's place.
    clique = np.zeros(count, np.int64)
    for v in range(count):
        seed = next_random(seed)
        figures[v, WEIGHT] = sizes[v] if rule == WEIGHTED_MIN_FILL else 1
        figures[v, LOG_SIZE] = math.log(sizes[v])
        figures[v, BIAS] = 1e4 * roles[v] + noise * seed / 2147483647
        heap[v, 1] = -1
    waiting = 0
    for leaf in range(len(starts) - 1):
        width = 0
        for at in range(starts[leaf], starts[leaf + 1]):
            if roles[members[at]] != ABSENT:
                clique[width] = members[at]
                width += 1
        if not _join_all(clique, width, figures, links, edges, heap, waiting, rule):
            return 0.0, 0, OUT_OF_ROOM
    for v in range(count):
        if roles[v] != ABSENT:
            heap[waiting, 0] = v
            heap[v, 1] = waiting
            waiting += 1
            _rescore(v, figures, heap, waiting, rule)

    work, widest = 0.0, 0
    for position in range(len(order)):
        v = order[position] = heap[0, 0]
        waiting -= 1
        last = heap[0, 0] = heap[waiting, 0]
        heap[last, 1] = 0
        heap[v, 1] = -1
        if waiting:
            _rescore(last, figures, heap, waiting, rule)
        widest = max(widest, int(figures[v, DEGREE]) + 1)
        if widest > MAX_WIDTH:
            work = math.inf
            continue
        work += math.exp(figures[v, LOG_CLIQUE] + figures[v, LOG_SIZE])
        if roles[v] == KEPT:
            continue
        width, link = 0, _next_link(links, v)
        while link:
            clique[width] = links[link, 1]
            width += 1
            link = _next_link(links, link)
        if not _join_all(clique, width, figures, links, edges, heap, waiting, rule):
            return 0.0, 0, OUT_OF_ROOM
        links[v, 1] = 1
        for i in range(width):
            u = clique[i]
            _count_neighbour(u, v, figures, -1.0)
            figures[u, JOINED] -= figures[v, WEIGHT] * (figures[v, WEIGHT_SUM] - figures[u, WEIGHT])
            _rescore(u, figures, heap, waiting, rule)
    return work, widest, (links[-1, 0] - count) // 2


@inner
def _next_link(links: Ints, link: int) -> int:
    """The link after this one, or 0. Links to eliminated variables are cut out on the way."""
    following: int = links[link, 0]
    while following and links[links[following, 1], 1]:
        following = links[following, 0]
    links[link, 0] = following
    return following


@inner
def _edge_place(edges: Ints, a: int, b: int) -> int:
    """Where the edge is in the hash table, or the empty place where it belongs."""
    low, high = min(a, b), max(a, b)
    place = ((low * 40503 + high) * 2654435 >> 7) & (len(edges) - 1)
    while edges[place] and edges[place] != (high << 31) + low:
        place = (place + 1) & (len(edges) - 1)
    return place


@inner
def _count_neighbour(v: int, neighbour: int, figures: Floats, sign: float) -> None:
    figures[v, DEGREE] += sign
    figures[v, WEIGHT_SUM] += sign * figures[neighbour, WEIGHT]
    figures[v, SQUARE_SUM] += sign * figures[neighbour, WEIGHT] * figures[neighbour, WEIGHT]
    figures[v, LOG_CLIQUE] += sign * figures[neighbour, LOG_SIZE]


@inner
def _join_all(
    clique: Ints,
    width: int,
    figures: Floats,
    links: Ints,
    edges: Ints,
    heap: Ints,
    waiting: int,
    rule: int,
) -> bool:
    """Add the missing edges among `clique[:width]`. False means that there is no room."""
    for i in range(width):
        for j in range(i):
            a, b = clique[i], clique[j]
            place = _edge_place(edges, a, b)
            if edges[place]:
                continue
            free = links[-1, 0]
            if free + 2 >= len(links):
                return False
            if figures[a, DEGREE] > figures[b, DEGREE]:
                a, b = b, a
            link = _next_link(links, a)
            while link:
                common = links[link, 1]
                if edges[_edge_place(edges, b, common)]:
                    figures[common, JOINED] += figures[a, WEIGHT] * figures[b, WEIGHT]
                    figures[a, JOINED] += figures[common, WEIGHT] * figures[b, WEIGHT]
                    figures[b, JOINED] += figures[common, WEIGHT] * figures[a, WEIGHT]
                    _rescore(common, figures, heap, waiting, rule)
                link = _next_link(links, link)
            edges[place] = (max(a, b) << 31) + min(a, b)
            for _ in range(2):
                links[free, 0], links[free, 1] = links[a, 0], b
                links[a, 0] = free
                _count_neighbour(a, b, figures, 1.0)
                a, b, free = b, a, free + 1
            links[-1, 0] = free
    return True


@inner
def _rescore(v: int, figures: Floats, heap: Array, waiting: int, rule: int) -> None:
    """Recompute a waiting variable's key, and move it to its place in the heap."""
    place = heap[v, 1]
    if place < 0:
        return
    log_size = figures[v, LOG_CLIQUE] + figures[v, LOG_SIZE]
    total = figures[v, WEIGHT_SUM]
    fill = (total * total - figures[v, SQUARE_SUM]) / 2 - figures[v, JOINED]
    if fill < 0.5:  # Eliminating a variable with no fill is never a mistake.
        key = 1e-3 * log_size - 100
    elif rule == MIN_WEIGHT:
        key = min(log_size, 1e3)
    else:
        key = math.log(fill) + 1e-3 * log_size
    key = figures[v, KEY] = key + figures[v, BIAS]
    while True:
        other = (place - 1) // 2
        if place == 0 or figures[heap[other, 0], KEY] <= key:
            other = 2 * place + 1
            if (
                other + 1 < waiting
                and figures[heap[other + 1, 0], KEY] < figures[heap[other, 0], KEY]
            ):
                other += 1
            if other >= waiting or figures[heap[other, 0], KEY] >= key:
                break
        heap[place, 0] = heap[other, 0]
        heap[heap[place, 0], 1] = place
        place = other
    heap[place, 0] = v
    heap[v, 1] = place
