"""The one kernel that runs any program.

Each table carries bounds on its entries. Only when a product could leave the range of a double are
its operands scanned and rescaled; if that is not enough, the run stops and `wide` takes over.
"""

from __future__ import annotations

import math

from likely.arrays import Array, Floats, Ints, Record
from likely.engine.addresses import PINNED, SLOT, STATES, STRIDE
from likely.engine.packs import fold, load, store, zeros
from likely.engine.schedule import TARGET, X, Y
from likely.engine.tiles import MASK
from likely.jit import Kernel, inlined, inner

TINY = 5e-324  # What a probability too small for a double becomes, since 0 means impossible.

# Starts that begin a run: with the indicators as the caller set them, or with all of them at 1.
AS_SET, AFRESH = -1, -2

_RANGE = 960.0
_LOG_2 = math.log(2)


@inner
def run_tiles(
    tiles: Array,
    lists: Array,
    pins: Ints,
    results: Ints,
    tables: Array,
    memory: Floats,
    totals: Floats,
    start: int,
    stop: int,
    excluded: bytes,
    out: Floats,
) -> float:
    """Run tiles `start` to `stop`. A negative start begins a run, and a stop past the end ends it.

    The end gives the results in `out`, each lane's log total in `totals`, and returns the first
    lane's. NaN means that the numbers did not fit.
    """
    for slot in range(results[0] if start == AFRESH else 0):
        memory[slot] = 1.0
    if start < 0:
        begin(pins, results, tables, memory, excluded)
        for lane in range(len(totals)):
            totals[lane] = 0.0
    for at in range(max(start, 0), min(stop, len(tiles))):
        tile = tiles[at]
        if tile["opens"] and not _make_room(tile, tables, memory, totals):
            return math.nan
        x_step, y_step = tile["x_step"], tile["y_step"]
        # Each case is compiled apart, with its constants folded in.
        if tile["maximises"]:
            if x_step == 1 and y_step == 0:
                _multiply(tile, lists, tables, memory, 1, 0, 1)
            else:
                _multiply(tile, lists, tables, memory, x_step, y_step, 1)
        elif x_step == 1 and y_step == 0:
            _multiply(tile, lists, tables, memory, 1, 0, 0)
        elif x_step == 1 and y_step == 1:
            _multiply(tile, lists, tables, memory, 1, 1, 0)
        else:
            _multiply(tile, lists, tables, memory, x_step, y_step, 0)
    if stop > len(tiles):
        _finish(results, memory, out, totals)
    return float(totals[0])


sweep = Kernel.without_allocation(run_tiles)


@inner
def begin(pins: Ints, results: Ints, tables: Array, memory: Floats, excluded: bytes) -> None:
    """Zero the excluded slots, and move each pinned table to the slice that is left."""
    for at in range(0, len(excluded), 8):
        for slot in range(_number(excluded, at), _number(excluded, at + 4)):
            memory[slot] = 0.0
    for at in range(results[0], results[-1]):
        memory[at] = 0.0
    for pin in range(len(pins)):
        tables[pins[pin, PINNED]]["address"] = tables[pins[pin, PINNED]]["home"]
    for pin in range(len(pins)):
        state = 0
        while state < pins[pin, STATES] - 1 and not memory[pins[pin, SLOT] + state]:
            state += 1
        tables[pins[pin, PINNED]]["address"] += state * pins[pin, STRIDE]


@inlined
def _number(data: bytes, at: int) -> int:
    return data[at] | data[at + 1] << 8 | data[at + 2] << 16 | data[at + 3] << 24


@inlined
def _multiply(
    tile: Record,
    lists: Array,
    tables: Array,
    memory: Floats,
    x_step: int,
    y_step: int,
    maximise: int,
) -> None:
    target_at = tables[tile["target"]]["address"] + tile["target_at"]
    x_at = tables[tile["x"]]["address"] + tile["x_at"]
    y_at = tables[tile["y"]]["address"] + tile["y_at"]
    target_step, adds = tile["target_step"], tile["adds"]
    first_term, terms, advance = tile["first_term"], tile["terms"], tile["advance"]
    for output in range(tile["first_output"], tile["first_output"] + tile["outputs"]):
        x_here, y_here, mask = x_at + lists[output, X], y_at + lists[output, Y], lists[output, MASK]
        total = zeros()
        for term in range(first_term, first_term + terms):
            lanes = mask & lists[term, MASK]
            x = load(memory, x_here + lists[term, X], x_step, lanes)
            y = load(memory, y_here + lists[term, Y], y_step, lanes)
            total = fold(total, x, y, maximise)
        store(memory, target_at + lists[output, TARGET], target_step, mask, total, adds, maximise)
        first_term += advance


@inlined
def _make_room(tile: Record, tables: Array, memory: Floats, shifts: Floats) -> bool:
    """See to it that no product of the operation can underflow or overflow."""
    target, x, y = tables[tile["target"]], tables[tile["x"]], tables[tile["y"]]
    for attempt in range(2):
        target["low"] = x["low"] + y["low"]
        target["high"] = x["high"] + y["high"] + tile["growth"]
        if target["low"] > -_RANGE and target["high"] < _RANGE:
            return True
        if not attempt:
            for operand in (tile["x"], tile["y"]):
                _rescale(tables[operand], memory, shifts, tile["counts"])
    return False


@inner
def _rescale(table: Record, memory: Floats, shifts: Floats, counts: bool) -> None:
    """Scale each lane by a power of two, so that its largest entry is near 1, and bound it anew."""
    if table["fixed"]:
        return
    lanes, stop = table["lanes"], table["address"] + table["extent"]
    low = 0.0
    for lane in range(lanes):
        smallest, largest = math.inf, 0.0
        for at in range(table["address"] + lane, stop, lanes):
            largest = max(largest, memory[at])
            smallest = min(smallest, memory[at] if memory[at] > 0 else math.inf)
        if largest == 0:
            continue
        shift = math.frexp(largest)[1]
        low = min(low, math.log2(smallest) - shift)
        if low < -_RANGE:
            low = -math.inf  # Scaling would lose an entry. This bound stops the run.
            break
        scale = math.ldexp(1.0, -shift)
        for at in range(table["address"] + lane, stop, lanes):
            memory[at] *= scale
        for scaled in range(lane, len(shifts) if counts else 0, lanes):
            shifts[scaled] += shift
    table["low"], table["high"] = low, 0.0


@inner
def _finish(results: Ints, memory: Floats, out: Floats, totals: Floats) -> None:
    lanes, first = len(totals), results[0]
    for lane in range(lanes):
        total = 0.0
        for result in range(len(results) - 1):
            start, stop = results[result] + lane, results[result + 1]
            total, at = 0.0, start
            while at < stop:
                total += memory[at]
                at += lanes
            at = start
            while at < stop and at - first < len(out):
                out[at - first] = max(memory[at] / total, TINY) if memory[at] else 0.0
                at += lanes
        totals[lane] = math.log(total) + _LOG_2 * totals[lane] if total else -math.inf
