"""One number from an aggregate, for any shapes and operators. See `aggregate` for the table."""

from __future__ import annotations

import numpy as np

from likely.arrays import Floats, Ints
from likely.fuzzy.aggregate import (
    AGGREGATION,
    CELLS,
    EDGES,
    ENTRY,
    IMPLICATION,
    METHOD,
    SET,
    STRENGTH,
    TOLERANCE,
    crossing,
    enter,
    height,
    height_at,
    height_at_edge,
    rough_area,
)
from likely.fuzzy.operators import DRASTIC, LUKASIEWICZ, MAX, NILPOTENT, TINY
from likely.jit import inner

CENTROID, BISECTOR, SMALLEST, MEAN, LARGEST = range(5)
SAMPLED = -1.0  # As the tolerance: the edges of the cells are the samples.
_DEPTH = 60
_TIE = 1e-12  # Heights and areas that differ by this share are equal.

# Lobatto's rule of four points inside Kronrod's of seven. Both use the ends, so that a bend near
# one is seen, and the irrational nodes keep round numbers from hiding a bend between them.
_NODES = (-1.0, -((2 / 3) ** 0.5), -(0.2**0.5), 0.0, 0.2**0.5, (2 / 3) ** 0.5, 1.0)
_FINE = (11 / 210, 72 / 245, 125 / 294, 16 / 35, 125 / 294, 72 / 245, 11 / 210)
_COARSE = (1 / 6, 0.0, 5 / 6, 0.0, 5 / 6, 0.0, 1 / 6)


def scratch_size(activations: int) -> int:
    return (2 * ENTRY + 2) * activations + _DEPTH + 3


@inner
def defuzzify(
    table: Floats, strengths: Ints, registers: Floats, lanes: int, out: Floats, scratch: Floats
) -> None:
    """The value in each lane, or NaN if the aggregate is empty."""
    count, listed = len(strengths), EDGES + int(table[CELLS]) + 1
    live, cuts = scratch[ENTRY * count :], scratch[2 * ENTRY * count :]
    stack = cuts[2 * count + 2 :]
    for lane in range(len(out)):
        size = 0
        for activation in range(count):
            strength = registers[strengths[activation] * lanes + lane]
            if strength > TINY:
                scratch[size + STRENGTH] = strength
                scratch[size + IMPLICATION] = table[listed + 2 * activation]
                scratch[size + SET] = table[listed + 2 * activation + 1]
                size += ENTRY
        if table[TOLERANCE] == SAMPLED:
            out[lane] = _from_samples(table, scratch[:size])
        elif table[METHOD] >= SMALLEST:
            out[lane] = _of_maxima(table, scratch[:size], live, cuts)
        else:
            out[lane] = _of_area(table, scratch[:size], live, cuts, stack)


@inner
def _of_area(table: Floats, fired: Floats, live: Floats, cuts: Floats, stack: Floats) -> float:
    scale = rough_area(table, fired)
    area, place = _integrate(table, fired, live, cuts, stack, scale, np.inf)
    if area <= TINY:
        return np.nan
    if table[METHOD] == CENTROID:
        return place
    # If the halves lie apart, every place between them is a bisector. This gives the middle one.
    left = _integrate(table, fired, live, cuts, stack, scale, area * (0.5 - _TIE / 100))[1]
    right = _integrate(table, fired, live, cuts, stack, scale, area * (0.5 + _TIE / 100))[1]
    return (left + right) / 2


@inner
def _integrate(
    table: Floats,
    fired: Floats,
    live: Floats,
    cuts: Floats,
    stack: Floats,
    scale: float,
    stop: float,
) -> tuple[float, float]:
    """The area and its centroid, or else the place at which the area reaches `stop`."""
    area = moment = 0.0
    origin = table[EDGES]
    for cell in range(int(table[CELLS])):
        size, count = enter(table, fired, cell, live, cuts)
        for piece in range(count - 1 if size else 0):
            a, stack[0], depth = cuts[piece], cuts[piece + 1], 0
            while depth >= 0:
                b = stack[depth]
                middle, half = (a + b) / 2, (b - a) / 2
                part, lean, error, first, last = _rule(table, live[:size], a, b)
                allowed = table[TOLERANCE] * max(scale, part)
                allowed += 1e-15 * max(abs(a), abs(b)) * abs(last - first)  # Rounding in y.
                final = depth == _DEPTH or not a < middle < b
                share = 0.5
                if error <= allowed or final:
                    if area + part < stop:
                        area += part
                        moment += part * (middle - origin) + lean * half
                        a, depth = b, depth - 1
                        continue
                    bulge = abs(part - half * (first + last)) + abs(
                        6 * lean - half * (last - first)
                    )
                    if bulge <= allowed or final:
                        return area, a + (b - a) * _reach(first, last, (stop - area) / part)
                elif depth < 6 and table[AGGREGATION] == MAX:
                    share = crossing(table, live[:size], a, b)
                depth += 1
                split = a + (b - a) * share
                stack[depth] = split if a < split < b else middle
    return area, origin + moment / max(area, TINY)


@inner
def _rule(
    table: Floats, live: Floats, a: float, b: float
) -> tuple[float, float, float, float, float]:
    """The area, its moment about the middle in half widths, an error, and the two end heights."""
    half = (b - a) / 2
    area = lean = even = odd = first = last = 0.0
    for node in range(7):
        last = height(table, live, min(a + half * (1 + _NODES[node]), b))
        first = first if node else last
        area += _FINE[node] * last
        lean += _FINE[node] * last * _NODES[node]
        even += (_FINE[node] - _COARSE[node]) * last
        odd += (_FINE[node] - _COARSE[node]) * last * _NODES[node]
    return area * half, lean * half, (abs(even) + abs(odd) / 8) * half, first, last


@inner
def _reach(first: float, last: float, share: float) -> float:
    """How far along a trapezium with these two sides a share of its area lies."""
    if first + last <= 0:
        return share
    side = first / (first + last)
    return share / (side + np.sqrt(max(side * side + (1 - 2 * side) * share, 0.0)))


@inner
def _of_maxima(table: Floats, fired: Floats, live: Floats, cuts: Floats) -> float:
    """Stretches at the greatest height outweigh single points in the mean."""
    slack = 1e-9 * (table[EDGES + int(table[CELLS])] - table[EDGES])
    top = length = weighted = points = summed = smallest = largest = 0.0
    for cell in range(int(table[CELLS])):
        size, count = enter(table, fired, cell, live, cuts)
        for piece in range(2 * (count - 1) if size else 0):
            # In halves, since an activation may be highest at each end.
            a, b = cuts[piece // 2], cuts[piece // 2 + 1]
            peak, left, right = _summit(table, live[:size], a, b, piece % 2)
            if peak <= TINY or peak < top * (1 - _TIE):
                continue
            if peak > top * (1 + _TIE):
                top, length, weighted, points, summed, smallest = peak, 0.0, 0.0, 0.0, 0.0, left
            if right - left > slack:
                length += right - left
                weighted += (right - left) * (left + right) / 2
            elif not points or left - largest > slack:
                points += 1
                summed += left
            largest = right
    if not top:
        return np.nan
    mean = weighted / length if length else summed / points
    return smallest if table[METHOD] == SMALLEST else mean if table[METHOD] == MEAN else largest


@inner
def _summit(
    table: Floats, live: Floats, a: float, b: float, half: int
) -> tuple[float, float, float]:
    """The greatest height in one half of a piece, and from where to where it is reached."""
    middle = (a + b) / 2
    end = b if half else a
    inside = height_at(table, live, middle)
    near, outer = height_at(table, live, (middle + end) / 2), height_at(table, live, end)
    far = height_at(table, live, (middle + (a if half else b)) / 2)
    # Rounding can lower the end of a flat piece, which is why the end is not asked to match.
    tie = 0.0 if table[AGGREGATION] == MAX else 1e-15 * inside
    saturates = int(table[AGGREGATION]) in (LUKASIEWICZ, DRASTIC, NILPOTENT)
    flat = max(abs(near - inside), abs(far - inside), outer - inside) <= tie
    if flat and not (saturates and outer < 1 <= inside):
        return inside, min(middle, end), max(middle, end)
    peak, place = (outer, end) if outer >= inside else (inside, middle)
    if table[AGGREGATION] == MAX:
        return outer, end, end
    low, high = min(middle, end), max(middle, end)
    for _ in range(50):
        one, other = low + 0.4 * (high - low), high - 0.4 * (high - low)
        at_one, at_other = height_at(table, live, one), height_at(table, live, other)
        low, high = (low, other) if at_one >= at_other else (one, high)
    if max(at_one, at_other) > peak * (1 + _TIE):
        peak, place = max(at_one, at_other), one if at_one >= at_other else other
    if peak < 1 or not saturates:
        return peak, place, place
    one, other = _saturated(table, live, place, middle), _saturated(table, live, place, end)
    return peak, min(one, other), max(one, other)


@inner
def _saturated(table: Floats, live: Floats, inside: float, outside: float) -> float:
    """How far towards `outside` the height stays at 1."""
    for _ in range(55):
        middle = (inside + outside) / 2
        if height_at(table, live, middle) >= 1 - 1e-15:
            inside = middle
        else:
            outside = middle
    return inside


@inner
def _from_samples(table: Floats, fired: Floats) -> float:
    """MATLAB's way: each sample counts alike, the two ends included."""
    total = moment = top = summed = count = smallest = largest = 0.0
    for cell in range(int(table[CELLS])):
        y, degree = table[EDGES + cell], height_at_edge(table, fired, cell)
        total += degree
        moment += degree * y
        if degree > top:
            top, summed, count, smallest = degree, 0.0, 0.0, y
        if degree == top:
            summed, count, largest = summed + y, count + 1, y
    if total <= TINY:
        return np.nan
    if table[METHOD] == BISECTOR:
        passed = 0.0
        for cell in range(int(table[CELLS])):
            passed += height_at_edge(table, fired, cell)
            if passed >= total / 2:
                return table[EDGES + cell]
    if table[METHOD] == CENTROID:
        return moment / total
    mean = summed / count
    return smallest if table[METHOD] == SMALLEST else mean if table[METHOD] == MEAN else largest
