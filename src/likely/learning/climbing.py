"""Hill climbing over single arcs, which can go on downhill with a tabu list."""

from __future__ import annotations

import math

import numpy as np

from likely.arrays import Array, Flags, Floats, Ints
from likely.jit import Kernel, inner
from likely.learning.constraints import Constraints, Graph
from likely.learning.scores import Family, Score
from likely.progress import Progress

_TENURE = 10  # For so many steps, an arc that changed stays as it is.
_PATIENCE = 50  # Tabu search stops after so many steps without a better graph.


class Climber:
    """`known` holds `Score.around` of each family that it has met, within the constraints."""

    def __init__(self, score: Score, constraints: Constraints) -> None:
        self._score, self._constraints = score, constraints
        self.known: dict[Family, Floats] = {}

    def _around(self, families: list[Family]) -> list[Floats]:
        if fresh := [family for family in families if family not in self.known]:
            rows = self._constraints.applied(fresh, self._score.around(fresh))
            self.known.update(zip(fresh, rows, strict=True))
        return [self.known[family] for family in families]

    def climb(self, start: Graph, patience: int = 0) -> Graph:
        graph, count, tolerance = list(start), len(start), self._score.tolerance
        scores = np.array(self._around(list(enumerate(graph))))
        arcs, frozen_until = np.zeros((count, count), bool), np.zeros((count, count), np.int64)
        for child, parents in enumerate(graph):
            arcs[child, list(parents)] = True
        tenure = min(_TENURE, count // 2)  # A small graph must not freeze altogether.
        best, behind, step, best_step = list(graph), 0.0, 0, 0
        with Progress("Searching", None) as progress:
            while True:
                gain, child, parent, reverses = _best_move.sized(2 * count**2)(
                    scores, arcs, frozen_until, step, behind, tolerance
                )
                improves = gain > behind + tolerance
                if gain == -math.inf or (not improves and step - best_step >= patience):
                    return best
                changes = [(child, parent), (parent, child)][: 1 + reverses]
                for head, tail in changes:
                    arcs[head, tail] ^= True
                    graph[head] = tuple(sorted({*graph[head]} ^ {tail}))
                families = [(head, graph[head]) for head, _ in changes]
                for (head, _), row in zip(families, self._around(families), strict=True):
                    scores[head] = row
                step, behind = step + 1, behind - gain
                frozen_until[child, parent] = frozen_until[parent, child] = step + tenure
                if improves:
                    best, behind, best_step = list(graph), 0.0, step
                progress.advance()


def hill_climbing(score: Score, constraints: Constraints) -> Graph:
    return Climber(score, constraints).climb(constraints.least_graph())


def tabu(score: Score, constraints: Constraints) -> Graph:
    return Climber(score, constraints).climb(constraints.least_graph(), _PATIENCE)


@Kernel
def _best_move(
    scores: Floats, arcs: Flags, frozen_until: Ints, step: int, behind: float, tolerance: float
) -> tuple[float, int, int, bool]:
    """The first of the best changes that leave no cycle. A frozen arc may change for a record."""
    count, ancestors = len(arcs), _ancestors(arcs)
    best = -math.inf, 0, 0, False
    for child in range(count):
        for parent in range(count):
            gain = scores[child, parent] - scores[child, child]
            least = best[0] + tolerance
            if gain <= least and not arcs[child, parent]:
                continue
            if step < frozen_until[child, parent]:
                least = max(least, behind + tolerance)
            if gain > least and parent != child and not ancestors[parent, child]:
                best = gain, child, parent, False
                least = gain + tolerance
            gain += scores[parent, child] - scores[parent, parent]
            if arcs[child, parent] and gain > least:
                has_detour = False
                for other in range(count):
                    has_detour |= arcs[child, other] and ancestors[other, parent] != 0
                if not has_detour:
                    best = gain, child, parent, True
    return best


@inner
def _ancestors(arcs: Flags) -> Array:
    count = len(arcs)
    ancestors = np.zeros((count, count), np.uint8)
    path, looked_at = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for start in range(count):
        path[0], depth = start, 0
        while depth >= 0:
            child = path[depth]
            parent = looked_at[child]
            while parent < count and not arcs[child, parent]:
                parent += 1
            looked_at[child] = parent
            if parent == count:
                depth -= 1
            elif looked_at[parent] < count:
                depth += 1
                path[depth] = parent
            else:
                own, inherited = ancestors[child], ancestors[parent]
                for other in range(count):
                    own[other] |= inherited[other]
                own[parent] = 1
                looked_at[child] += 1
    return ancestors
