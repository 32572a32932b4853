"""States that are ranges of a number, such as `[2.5, 7)`.

The labels are all that a model keeps of its bins, so every file format holds them.
"""

from __future__ import annotations

import math
import operator
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from likely.arrays import Floats, Ints

_END = r"\s*([-+]?(?:inf|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?))\s*"
_RANGE = re.compile(rf"([\[(]){_END},{_END}([\])])")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


class Bins(NamedTuple):
    """The least and the greatest float in each range, ascending, and the position of its state."""

    least: tuple[float, ...]
    greatest: tuple[float, ...]
    positions: tuple[int, ...]

    def find(self, number: float) -> int | None:
        at = bisect_right(self.least, number) - 1
        return self.positions[at] if at >= 0 and number <= self.greatest[at] else None

    def find_all(self, numbers: Floats, otherwise: int) -> Ints:
        at = np.searchsorted(self.least, numbers, side="right") - 1
        inside = (at >= 0) & (numbers <= np.array(self.greatest)[at])
        return np.where(inside, np.array(self.positions)[at], otherwise)

    def compared(self, comparison: str, threshold: float) -> list[bool | None]:
        """For each state, whether its numbers compare so; None if only some of them do."""
        test = _COMPARISONS[comparison]
        verdicts: list[bool | None] = [None] * len(self.positions)
        for least, greatest, position in zip(*self, strict=True):
            if test(least, threshold) == test(greatest, threshold):
                verdicts[int(position)] = test(least, threshold)
        return verdicts


def bins_of(states: Sequence[object]) -> Bins | None:
    """The bins, if every state is a range and no two overlap."""
    ranges = []
    for position, state in enumerate(states):
        if not isinstance(state, str) or not (match := _RANGE.fullmatch(state)):
            return None
        low, high = float(match[2]), float(match[3])
        least = low if match[1] == "[" and math.isfinite(low) else math.nextafter(low, math.inf)
        most = high if match[4] == "]" and math.isfinite(high) else math.nextafter(high, -math.inf)
        ranges.append((least, most, position))
    ranges.sort()
    if any(low > high for low, high, _ in ranges) or any(a[1] >= b[0] for a, b in pairwise(ranges)):
        return None
    return Bins(*zip(*ranges, strict=True))


def labels_between(edges: Sequence[float]) -> list[str]:
    """The ranges into which ascending edges cut all numbers. An edge belongs to the upper one."""
    ends = ["-inf", *(repr(float(edge) + 0.0).removesuffix(".0") for edge in edges), "inf"]
    return [f"{'(' if low == '-inf' else '['}{low}, {high})" for low, high in pairwise(ends)]
