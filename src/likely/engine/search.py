"""Find a cheap contraction tree, with an effort in proportion to the runs that will use it.

Effort is counted in products, never by the clock, so the same problem gets the same tree.
"""

from __future__ import annotations

import math

from likely.engine.annealing import annealed
from likely.engine.ordering import MIN_FILL, MIN_WEIGHT, WEIGHTED_MIN_FILL, elimination_order
from likely.engine.problem import Leaves, Problem, leaves_of
from likely.engine.tree import Tree, tree_from_order
from likely.progress import Progress

SEARCH_GAIN = 1e4  # More than a search can be expected to gain on a few greedy orders.

# What searching costs, in products.
_PER_EDGE = 600
_PER_MOVE = 300
_MOST_EFFORT = 6e10
_MOST_TRIES = 300
_FEWEST_SWEEPS, _MOST_SWEEPS = 32, 8000
_GLANCE = 3e9  # After this much, a tree still far past the ceiling is given up.

_RULES = (WEIGHTED_MIN_FILL, MIN_FILL, MIN_WEIGHT)
_NOISES = (0.0, 0.1, 0.3, 0.03, 0.6)
_GREEDY_SHARE = 0.3


def search_tree(
    leaves: Leaves, runs: float, ceiling: float, known: Tree | None = None
) -> Tree | None:
    """The best tree found for `runs` forward sweeps, or None if all are far past `ceiling`."""
    best_order, best_work, best_width, spent = None, math.inf, 0, 0.0
    known_cost = known.cost if known else math.inf
    for attempt in range(_MOST_TRIES):
        rule, noise = _RULES[attempt % 3], _NOISES[attempt // 3 % len(_NOISES)] or (attempt > 2) / 5
        order, work, width, edges = elimination_order(leaves, rule, noise, 7919 * attempt + 1)
        if work < best_work:
            best_order, best_work, best_width = order, work, width
        spent += (price := _PER_EDGE * (edges + len(leaves.members)))
        if attempt >= len(_RULES) - 1 and best_work > SEARCH_GAIN * ceiling:
            return known
        if spent + price > min(
            _GREEDY_SHARE * _effort(min(3 * best_work, known_cost), runs), _GLANCE
        ):
            break
    if best_order is None:
        return known
    tree = tree_from_order(leaves, best_order, best_width)
    if known and known_cost < tree.cost:
        tree = known
    return refined(tree, leaves, runs, spent, ceiling)


def refined(
    tree: Tree, leaves: Leaves, runs: float, spent: float = 0.0, ceiling: float = math.inf
) -> Tree:
    """The tree after annealing, in rounds that grow longer while the effort allows."""
    steps = len(tree.nodes) // 2
    sweeps = _FEWEST_SWEEPS
    if steps * sweeps * _PER_MOVE > runs * tree.cost:
        return tree
    with Progress("Planning", None) as progress:
        while True:
            affordable = (_effort(tree.cost, runs) - spent) / _PER_MOVE / steps
            hopeless = spent > 2 * _GLANCE and tree.products > 30 * ceiling
            if affordable < sweeps / 2 or hopeless:
                return tree
            last = affordable < 5 * sweeps or sweeps >= _MOST_SWEEPS
            moves = int(min(affordable, _MOST_SWEEPS) if last else sweeps) * steps
            tree = annealed(tree, leaves.sizes, moves, progress)
            if last:
                return tree
            spent += moves * _PER_MOVE
            sweeps *= 4


def _effort(cost: float, runs: float) -> float:
    return min(cost * runs, _MOST_EFFORT)


def rough_products(problem: Problem) -> float:
    """The work of one greedy order, for comparing problems. It may be infinite."""
    return elimination_order(leaves_of(problem), WEIGHTED_MIN_FILL)[1]
