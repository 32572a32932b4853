"""PC-stable (Colombo and Maathuis): unlink what tests as independent, then direct the rest."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, islice

import numpy as np

from likely.arrays import Floats
from likely.errors import TooLarge
from likely.learning.constraints import Constraints, Graph
from likely.learning.equivalence import Pattern
from likely.progress import Progress

# The p-value, for each scope, of its last two variables being independent given the others.
Tester = Callable[[Sequence[Sequence[int]]], Floats]
Link = tuple[int, int]

_TESTS_AT_ONCE = 4096
_MOST_TESTS = 5_000_000


def pc_stable(tester: Tester, constraints: Constraints, alpha: float) -> Graph:
    skeleton = _Skeleton(tester, constraints, alpha)
    pattern = Pattern(len(constraints.allowed), skeleton.links)
    pattern.follow(constraints)
    # Tests can conflict. Then the colliders of the clearest independence go first.
    for (a, b), (_, given) in sorted(skeleton.separated.items(), key=lambda item: -item[1][0]):
        for middle in sorted((pattern.adjacent[a] & pattern.adjacent[b]).difference(given)):
            for end in (a, b):
                if constraints.allowed[middle, end]:
                    pattern.try_to_direct(end, middle)
    pattern.propagate()
    for a, b in pattern.loose_arcs():
        if pattern.try_to_direct(a, b) or pattern.try_to_direct(b, a):
            pattern.propagate()
    return [skeleton.firmest(child, parents) for child, parents in enumerate(pattern.parents)]


class _Skeleton:
    """`links` has the largest p-value of each link that stays. `separated` says why others go."""

    def __init__(self, tester: Tester, constraints: Constraints, alpha: float) -> None:
        self._tester, self._constraints, self._alpha = tester, constraints, alpha
        self._required = constraints.required | constraints.required.T
        possible = np.triu(constraints.allowed | constraints.allowed.T)
        self.links = {(int(a), int(b)): 0.0 for a, b in np.argwhere(possible)}
        self.separated: dict[Link, tuple[float, tuple[int, ...]]] = {}
        self._tests, size = 0, 0
        with Progress("Testing independence", None) as progress:
            while size <= constraints.max_parents and self._thin(size, progress):
                size += 1

    def _thin(self, size: int, progress: Progress) -> bool:
        """Test given each set of `size` neighbours, as they were when this level began."""
        before = self._tests
        scopes = self._scopes(size, Pattern(len(self._required), self.links).adjacent)
        while batch := list(islice(scopes, _TESTS_AT_ONCE)):
            self._tests += len(batch)
            if self._tests > _MOST_TESTS:
                raise TooLarge(
                    f"PC needs over {_MOST_TESTS:,} tests on this data. Set `max_parents`, or use "
                    "the default method."
                )
            for (*given, a, b), p_value in zip(batch, self._tester(batch).tolist(), strict=True):
                if p_value > max(self._alpha, self.links[a, b]):
                    self.separated[a, b] = p_value, tuple(given)
                self.links[a, b] = max(self.links[a, b], p_value)
            progress.advance()
        self.links = {link: p for link, p in self.links.items() if link not in self.separated}
        return self._tests > before

    def _scopes(self, size: int, adjacent: list[frozenset[int]]) -> Iterator[tuple[int, ...]]:
        for a, b in self.links:
            if not self._required[a, b]:
                sides = [sorted(adjacent[end] - {a, b}) if size else [] for end in (a, b)]
                for end, side in zip((a, b), sides, strict=True):
                    for given in combinations(side, size):
                        if end == a or not adjacent[a].issuperset(given):
                            yield *given, a, b

    def firmest(self, child: int, parents: set[int]) -> tuple[int, ...]:
        """The parents that the constraints leave, the surest first."""
        constraints = self._constraints

        def doubt(parent: int) -> tuple[bool, float, int]:
            link = min(parent, child), max(parent, child)
            return not constraints.required[child, parent], self.links[link], parent

        allowed = sorted((p for p in parents if constraints.allowed[child, p]), key=doubt)
        return tuple(sorted(allowed[: constraints.max_parents]))
