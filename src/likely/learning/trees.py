"""The best tree (Chow and Liu), and the best tree beside a class variable (TAN)."""

from __future__ import annotations

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError
from likely.learning.constraints import Constraints, Graph
from likely.learning.scores import Score


def tree(score: Score, constraints: Constraints, target: int | None = None) -> Graph:
    """Each variable gets the target, if it may, and at most one other parent."""
    count = score.variables
    base: Graph = [()] * count
    required = constraints.required.copy()
    if target is not None:
        may = constraints.allowed[:, target] & (constraints.max_parents > required.sum(axis=1))
        base = [(target,) if has else () for has in may | required[:, target]]
        required[:, target] = False
    if required.sum(axis=1).max() > 1 or (target is not None and required[target].any()):
        raise ModelError("The required arcs do not fit in a tree. Choose another `method`.")
    families = list(enumerate(base))
    scores = constraints.applied(families, score.around(families))
    gains = scores - scores.diagonal()[:, None]
    np.fill_diagonal(gains, -np.inf)
    if target is not None:
        gains[target] = gains[:, target] = -np.inf
    # Among equal trees the root is the first variable, and an arc that gains nothing is left out.
    alone = score.tolerance * (2 * count - np.arange(count))
    weights = np.column_stack((gains, alone))
    for child, parent in np.argwhere(required):
        weights[child] = np.where(np.arange(count + 1) == parent, 0, -np.inf)
    parents = best_branching(weights)
    return [
        tuple(sorted({*own, parent} - {count})) for own, parent in zip(base, parents, strict=True)
    ]


def best_branching(weights: Floats) -> list[int]:
    """Edmonds' algorithm. `weights[child, parent]` has a last column for having no parent."""
    count = len(weights)
    weights = weights.copy()
    group = np.arange(count + 1)  # Cycles merge into groups, each named by one of its variables.
    heads = np.arange(count)[:, None].repeat(count + 1, axis=1)  # Where an arc enters a group.
    entering: dict[int, tuple[int, int]] = {}
    merges: list[list[tuple[np.ndarray, tuple[int, int]]]] = []
    waiting = list(range(count))
    while waiting:
        current = waiting.pop()
        tail = int(np.where(group == current, -np.inf, weights[current]).argmax())
        entering[current] = int(heads[current, tail]), tail
        weights[current] -= weights[current, tail]
        cycle = [current]
        while (before := int(group[entering[cycle[-1]][1]])) != current and before in entering:
            cycle.append(before)
        if before == current:
            merges.append([(group == member, entering.pop(member)) for member in cycle])
            best = np.array(cycle)[weights[cycle].argmax(axis=0)], np.arange(count + 1)
            weights[current], heads[current] = weights[best], heads[best]
            group[np.isin(group, cycle)] = current
            waiting.append(current)
    parents = np.full(count + 1, -1)
    for head, tail in entering.values():
        parents[head] = tail
    for members in reversed(merges):  # A cycle opens where the arc from outside enters it.
        for inside, (head, tail) in members:
            if not (parents[inside] >= 0).any():
                parents[head] = tail
    return parents[:count].tolist()
