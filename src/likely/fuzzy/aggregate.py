"""The union of an output's activated sets in one row, as kernels read it.

The range is cut into cells in which every set is smooth and monotonic. The table of an output
has a header, the edges of the cells, an implication and a set for each activation, and the sets.
A set is its shape, its hedges, and the degrees of its shape at both ends of every cell.
"""

from __future__ import annotations

from likely.arrays import Floats
from likely.fuzzy.curves import CURVE_SIZE, RAMP, curve
from likely.fuzzy.operators import (
    LUKASIEWICZ,
    MAX,
    MIN,
    NILPOTENT,
    PRODUCT,
    conorm,
    hedged,
    norm,
)
from likely.jit import inlined, inner

METHOD, AGGREGATION, CELLS, TOLERANCE, EDGES = range(5)
HEDGE_COUNT = CURVE_SIZE

# An activation in the scratch list `fired`, and with its line through a cell in `live`.
STRENGTH, IMPLICATION, SET, FOOT, FOOT_DEGREE, SLOPE, ENTRY = range(7)


@inlined
def _with_hedges(table: Floats, at: int, degree: float) -> float:
    for hedge in range(int(table[at + HEDGE_COUNT])):
        degree = hedged(table[at + HEDGE_COUNT + 1 + hedge], degree)
    return degree


@inlined
def _ends(table: Floats, at: int, cell: int) -> tuple[float, float]:
    start = at + HEDGE_COUNT + 1 + int(table[at + HEDGE_COUNT]) + 2 * cell
    return table[start], table[start + 1]


@inlined
def _implied(entries: Floats, entry: int, degree: float) -> float:
    code, strength = entries[entry + IMPLICATION], entries[entry + STRENGTH]
    if code == MIN:
        return min(strength, degree)
    return strength * degree if code == PRODUCT else norm(int(code), strength, degree)


@inlined
def _joined(table: Floats, a: float, b: float) -> float:
    return max(a, b) if table[AGGREGATION] == MAX else conorm(int(table[AGGREGATION]), a, b)


@inlined
def _degree(table: Floats, live: Floats, entry: int, y: float) -> float:
    at = int(live[entry + SET])
    if table[at] == RAMP:
        line = live[entry + FOOT_DEGREE] + live[entry + SLOPE] * (y - live[entry + FOOT])
        return _with_hedges(table, at, min(line, 1.0))
    return _with_hedges(table, at, curve(table, at, y))


@inlined
def height(table: Floats, live: Floats, y: float) -> float:
    total = 0.0
    for entry in range(0, len(live), ENTRY):
        total = _joined(table, total, _implied(live, entry, _degree(table, live, entry, y)))
    return total


@inner
def height_at(table: Floats, live: Floats, y: float) -> float:
    """`height`, compiled once for the callers that can afford a call."""
    return height(table, live, y)


@inner
def height_at_edge(table: Floats, fired: Floats, cell: int) -> float:
    """The height at the left edge of a cell, from the stored degrees."""
    total = 0.0
    for entry in range(0, len(fired), ENTRY):
        at = int(fired[entry + SET])
        degree = _with_hedges(table, at, _ends(table, at, cell)[0])
        total = _joined(table, total, _implied(fired, entry, degree))
    return total


@inner
def rough_area(table: Floats, fired: Floats) -> float:
    area = 0.0
    for cell in range(int(table[CELLS])):
        highest = 0.0
        for entry in range(0, len(fired), ENTRY):
            at = int(fired[entry + SET])
            left, right = _ends(table, at, cell)
            degree = _with_hedges(table, at, (left + right) / 2)
            highest = max(highest, _implied(fired, entry, degree))
        area += highest * (table[EDGES + cell + 1] - table[EDGES + cell])
    return area


@inner
def enter(table: Floats, fired: Floats, cell: int, live: Floats, cuts: Floats) -> tuple[int, int]:
    """List the activations that show in a cell, and the places at which one of them bends.

    Returns the length of `live`, and that of `cuts`, which begins and ends with the cell's edges.
    """
    start, end = table[EDGES + cell], table[EDGES + cell + 1]
    size, count, floor = 0, 1, 0.0
    cuts[0] = start
    for entry in range(0, len(fired) if table[AGGREGATION] == MAX else 0, ENTRY):
        at = int(fired[entry + SET])
        left, right = _ends(table, at, cell)
        least = min(_with_hedges(table, at, left), _with_hedges(table, at, right))
        floor = max(floor, _implied(fired, entry, least))
    for entry in range(0, len(fired), ENTRY):
        at = int(fired[entry + SET])
        left, right = _ends(table, at, cell)
        first, last = _with_hedges(table, at, left), _with_hedges(table, at, right)
        most = _implied(fired, entry, max(first, last))
        if most <= 0 or most < floor:
            continue
        for field in range(FOOT):
            live[size + field] = fired[entry + field]
        live[size + FOOT] = start if left < right else end
        live[size + FOOT_DEGREE] = min(left, right)
        live[size + SLOPE] = (right - left) / (end - start)
        code, strength = int(fired[entry + IMPLICATION]), fired[entry + STRENGTH]
        for level, kind in ((strength, MIN), (1 - strength, LUKASIEWICZ)):
            if code in (kind, NILPOTENT) and min(first, last) < level < max(first, last):
                cut = _reaching(table, live, size, level, start, first - level, end, last - level)
                count = _inserted(cuts, count, cut)
        size += ENTRY
    cuts[count] = end
    return size, count + 1


@inlined
def _inserted(cuts: Floats, count: int, cut: float) -> int:
    place = count
    while cuts[place - 1] > cut:
        cuts[place] = cuts[place - 1]
        place -= 1
    cuts[place] = cut
    return count + 1


@inner
def _reaching(
    table: Floats, live: Floats, entry: int, level: float, a: float, fa: float, b: float, fb: float
) -> float:
    """Where a set passes a level: by the Illinois method, with halvings for steep tails."""
    start, end = a, b
    for step in range(200):
        y = (a + b) / 2 if step % 4 == 3 else a + (b - a) * (fa / (fa - fb))
        y = min(max(y, start), end)
        gap = _degree(table, live, entry, y) - level
        if abs(gap) <= 1e-14 * level or abs(b - a) <= 1e-15 * max(abs(start), abs(end)):
            break
        if (gap > 0) == (fb > 0):
            fa /= 2
        else:
            a, fa = b, fb
        b, fb = y, gap
    return y


@inner
def crossing(table: Floats, live: Floats, a: float, b: float) -> float:
    """How far from a to b the highest activation gives way to another, if both were lines."""
    first_a = first_b = last_a = last_b = -1.0
    for entry in range(0, len(live), ENTRY):
        at_a = _implied(live, entry, _degree(table, live, entry, a))
        at_b = _implied(live, entry, _degree(table, live, entry, b))
        if at_a > first_a:
            first_a, first_b = at_a, at_b
        if at_b > last_b:
            last_a, last_b = at_a, at_b
    lead, lag = first_a - last_a, last_b - first_b
    return lead / (lead + lag) if min(lead, lag) > 1e-9 * max(lead, lag) else 0.5
