"""Run a plan on many rows of evidence, a row in each lane."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from likely.arrays import Array, Floats, Ints
from likely.engine.evidence import Weights, slot_weights
from likely.engine.machine import Machine
from likely.engine.sweep import AS_SET, run_tiles
from likely.jit import Kernel
from likely.threads import in_parallel

_PACKS_PER_PART = 2**21


def run_rows(
    machine: Machine, observed: Sequence[int], codes: Array, excluded: bytes, weights: Weights
) -> tuple[Floats, Floats]:
    """Each row's log total, and the results with a column for each row.

    `codes[i, row]` is the state of variable `observed[i]`, or negative if that is not known. The
    other evidence holds in all rows. A row whose numbers did not fit has a total of NaN.
    """
    rows, lanes = codes.shape[1], machine.problem.lanes
    log_totals, results = np.empty(rows), np.empty((machine.size // lanes, rows))
    common = slot_weights(machine.slots, excluded, weights)
    column_of = np.full(len(machine.slots), -1)
    column_of[list(observed)] = range(len(observed))
    watched = machine.leaves.indicated
    inputs = np.stack(
        (machine.slots[watched], machine.slots[watched + 1], column_of[watched]), axis=1
    )
    kernel = _run_rows.sized(8 * machine.work * math.ceil(rows / lanes))
    part = lanes * math.ceil(_PACKS_PER_PART / machine.work)

    def run(start: int) -> None:
        with machine.borrowed(weights) as workspace:
            out, stop = np.empty(machine.size), min(start + part, rows)
            arguments = (*machine.arguments(workspace), b"", out)
            kernel(*arguments, inputs, common, codes, start, stop, log_totals, results)

    in_parallel(run, range(0, rows, part))
    return log_totals, results


@Kernel.without_allocation
def _run_rows(
    tiles: Array,
    lists: Array,
    pins: Ints,
    places: Ints,
    tables: Array,
    memory: Floats,
    totals: Floats,
    nothing: bytes,
    out: Floats,
    inputs: Ints,
    common: Floats,
    codes: Array,
    start: int,
    stop: int,
    log_totals: Floats,
    results: Floats,
) -> None:
    lanes = len(totals)
    for first in range(start, stop, lanes):
        used = min(lanes, stop - first)
        for i in range(len(inputs)):
            first_slot, column = inputs[i, 0], inputs[i, 2]
            for slot in range(first_slot, inputs[i, 1]):
                indicator, weight = memory[slot * lanes : (slot + 1) * lanes], common[slot]
                if column < 0 or used < lanes:
                    for lane in range(lanes):
                        indicator[lane] = weight
                if column >= 0:
                    states, state = codes[column, first : first + used], slot - first_slot
                    for lane in range(used):
                        fits = (states[lane] < 0) | (states[lane] == state)
                        indicator[lane] = weight if fits else 0.0
        found = run_tiles(
            tiles, lists, pins, places, tables, memory, totals, AS_SET, len(tiles) + 1, nothing, out
        )
        for lane in range(used):
            log_totals[first + lane] = totals[lane] if found == found else math.nan
        for entry in range(len(results)):
            source, destination = out[entry * lanes :], results[entry, first:]
            for lane in range(used):
                destination[lane] = source[lane]
