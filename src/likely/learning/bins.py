"""Where to cut a column of numbers."""

from __future__ import annotations

from decimal import ROUND_FLOOR, Decimal

import numpy as np

from likely.arrays import Floats

_LEEWAY = 0.05  # The share of a bin's rows that an edge may pass to reach a rounder number.


def equal_edges(values: Floats, weights: Floats, bins: int) -> list[float]:
    """Round edges for at most `bins` bins of about equal weight. The values are distinct and rise.

    Each bin takes its share of what the bins before it left, so a common value costs only one.
    """
    below = np.cumsum(weights)  # The weight below the gap that follows each value.
    edges: list[float] = []
    first = 0
    while len(edges) < bins - 1 and first < len(values) - 1:
        left, done = bins - len(edges), below[first - 1] if first else 0.0
        share, gaps = (below[-1] - done) / left, below[first:-1]
        if len(gaps) < left:
            low = high = first
        else:
            nearest = gaps[np.abs(gaps - done - share).argmin()]
            near = first + np.flatnonzero(np.abs(gaps - nearest) <= _LEEWAY * share)
            low, high = near[0], near[-1]
        edges.append(roundest(float(values[low]), float(values[high + 1])))
        first = int(np.searchsorted(values, edges[-1]))
    return edges


def roundest(above: float, at_most: float) -> float:
    """The number with the fewest digits between the two."""
    if above < 0 <= at_most:
        return 0.0
    limit = Decimal(repr(at_most))
    power = max(limit.adjusted(), Decimal(repr(above)).adjusted())
    while not (edge := float(limit.quantize(Decimal(f"1e{power}"), ROUND_FLOOR))) > above:
        power -= 1
    return edge
