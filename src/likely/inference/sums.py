"""How wide the partial results of a long sum get. Each addend is given by its possible values."""

from __future__ import annotations

import math
from collections.abc import Sequence

from likely.language.binding import Value

Addends = Sequence[Sequence[Value]]

_COPRIME = (7, 8, 9, 11, 5, 13, 17)
_AFFORDABLE_ENTRIES = 10**6


def open_range(addends: Addends) -> list[tuple[Value, Value]]:
    """After each addend, the partial sums from which the total could still be zero."""
    low: Value = 0
    high: Value = 0
    ranges = []
    for values in reversed(addends):
        ranges.append((low, high))
        low, high = low - max(values), high - min(values)
    return ranges[::-1]


def moduli_for(addends: Addends, *, compared: bool) -> list[int]:
    """Moduli that together determine the sum, if summing by each is cheaper than one wide chain."""
    if len(addends) < 8 or not all(isinstance(v, int) for values in addends for v in values):
        return []
    lowest: Value = 0
    highest: Value = 0
    entries, width = 0.0, 1.0
    for values, (low, high) in zip(addends, open_range(addends), strict=True):
        lowest, highest = lowest + min(values), highest + max(values)
        span = min(highest, high) - max(lowest, low) if compared else highest - lowest
        before, width = width, min(float(max(span, 0)) + 3, width * len(values), 1e30)
        entries += before * len(values) * width
    for count in range(2, len(_COPRIME) + 1):
        moduli = list(_COPRIME[:count])
        if math.prod(moduli) > highest - lowest:
            cost = math.prod(moduli) * sum(map(len, addends))
            return moduli if entries > max(_AFFORDABLE_ENTRIES, 4 * cost) else []
    return []
