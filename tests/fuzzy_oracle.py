"""Slow and obvious twins of the fuzzy routines, which share no code with them."""

from fractions import Fraction
from functools import reduce
from itertools import combinations, pairwise

import numpy as np

NORMS = {
    "min": np.minimum,
    "product": np.multiply,
    "lukasiewicz": lambda a, b: np.maximum(a + b - 1, 0),
    "drastic": lambda a, b: np.where(a == 1, b, np.where(b == 1, a, 0)),
    "einstein": lambda a, b: a * b / (2 - a - b + a * b),
    "hamacher": lambda a, b: a * b / np.where(a + b > 0, a + b - a * b, 1),
    "nilpotent": lambda a, b: np.where(a + b > 1, np.minimum(a, b), 0),
}
DUALS = {
    "max": "min",
    "probabilistic_sum": "product",
    "bounded_sum": "lukasiewicz",
    "drastic_sum": "drastic",
    "einstein_sum": "einstein",
    "hamacher_sum": "hamacher",
    "nilpotent_max": "nilpotent",
}


def conorm(name):
    if name in ("sum", "max"):
        return np.add if name == "sum" else np.maximum
    return lambda a, b: 1 - NORMS[DUALS[name]](1 - a, 1 - b)


def line_at(points, x):
    """The slope and intercept of a list of points at an x that is no corner."""
    for (x0, y0), (x1, y1) in pairwise(points):
        if x0 < x < x1:
            slope = (y1 - y0) / (x1 - x0)
            return slope, y0 - slope * x0
    return Fraction(0), points[0][1] if x < points[0][0] else points[-1][1]


def rational_centroid(activations, low, high, implication, aggregation):
    """Of (strength, points) pairs: cut wherever any two lines meet, and add up trapezia."""
    corners = {x for _, points in activations for x, _ in points if low < x < high}
    area = moment = Fraction(0)
    for a, b in pairwise(sorted({Fraction(low), Fraction(high), *corners})):
        lines = [(strength, *line_at(points, (a + b) / 2)) for strength, points in activations]
        if implication == "product":
            lines = [(1, w * slope, w * at_zero) for w, slope, at_zero in lines]
        every = {(0, w) for w, *_ in lines} | {(slope, at_zero) for _, slope, at_zero in lines}
        meets = {(q - p) / (m - n) for (m, p), (n, q) in combinations(every, 2) if m != n}
        join = sum if aggregation == "sum" else max
        for x0, x1 in pairwise(sorted({a, b, *(x for x in meets if a < x < b)})):
            y0, y1 = (join(min(w, m * x + p) for w, m, p in lines) for x in (x0, x1))
            area += (x1 - x0) * (y0 + y1) / 2
            moment += (x1 - x0) * (y0 * (2 * x0 + x1) + y1 * (x0 + 2 * x1)) / 6
    return moment / area if area else None


def dense_aggregate(activations, low, high, implication, aggregation, count=400_000):
    """Midpoints, and the aggregate of (strength, set) pairs at them."""
    ys = low + (high - low) * (np.arange(count) + 0.5) / count
    parts = (NORMS[implication](np.float64(w), each(ys)) for w, each in activations)
    return ys, reduce(conorm(aggregation), parts)
