"""Run a program with an exponent for each entry, so that no number is ever too small or large."""

from __future__ import annotations

import math

import numpy as np

from likely.arrays import Array, Floats, Ints
from likely.engine.packs import PACK
from likely.engine.schedule import TARGET, X, Y
from likely.engine.sweep import begin
from likely.engine.tiles import MASK
from likely.jit import Kernel, inner

_NEGLIGIBLE = 1100  # A term this many binary places below another does not change their sum.


@Kernel
def wide_sweep(
    tiles: Array,
    lists: Array,
    pins: Ints,
    results: Ints,
    tables: Array,
    memory: Floats,
    exponents: Array,
    start: int,
    stop: int,
    excluded: bytes,
) -> None:
    """Like `run_tiles`, where an entry stands for `memory[i] * 2 ** exponents[i]`."""
    if start < 0:
        begin(pins, results, tables, memory, excluded)
    for at in range(max(start, 0), min(stop, len(tiles))):
        tile = tiles[at]
        first_term = tile["first_term"]
        for output in range(tile["first_output"], tile["first_output"] + tile["outputs"]):
            target = tables[tile["target"]]["address"] + tile["target_at"] + lists[output, TARGET]
            x_at = tables[tile["x"]]["address"] + tile["x_at"] + lists[output, X]
            y_at = tables[tile["y"]]["address"] + tile["y_at"] + lists[output, Y]
            for lane in range(PACK):
                if not lists[output, MASK] >> lane & 1:
                    break
                place = target + lane * int(tile["target_step"])
                begun = tile["adds"] or (lane > 0 and not tile["target_step"])
                total, exponent = (memory[place] if begun else 0.0), exponents[place]
                for term in range(first_term, first_term + tile["terms"]):
                    if lists[term, MASK] >> lane & 1:
                        x = x_at + lists[term, X] + lane * int(tile["x_step"])
                        y = y_at + lists[term, Y] + lane * int(tile["y_step"])
                        product, its_exponent = memory[x] * memory[y], exponents[x] + exponents[y]
                        total, exponent = _fold(
                            total, exponent, product, its_exponent, tile["maximises"]
                        )
                memory[place], shift = math.frexp(total)
                exponents[place] = exponent + shift
            first_term += tile["advance"]


@inner
def _fold(
    a: float, a_exponent: int, b: float, b_exponent: int, maximise: bool
) -> tuple[float, int]:
    if not b:
        return a, a_exponent
    if not a:
        return b, b_exponent
    if a_exponent < b_exponent:
        a, a_exponent, b, b_exponent = b, b_exponent, a, a_exponent
    b = math.ldexp(b, -int(min(a_exponent - b_exponent, _NEGLIGIBLE)))
    return (max(a, b) if maximise else a + b), a_exponent


def wide_results(results: Ints, memory: Floats, exponents: Array) -> tuple[float, Floats]:
    """The log total and the logarithms of the normalised results, after a run with one lane."""
    region = slice(results[0], results[-1])
    starts, sizes = results[:-1] - results[0], np.diff(results)
    mantissas = memory[region]
    powers = np.where(mantissas > 0, exponents[region].astype(np.int64), -(2**60))
    tops = np.maximum.reduceat(powers, starts)
    with np.errstate(divide="ignore", under="ignore"):
        logs = np.log(mantissas) + math.log(2) * (powers - tops.repeat(sizes))
        sums = np.add.reduceat(np.exp(logs), starts)
    if not sums[-1]:
        return -math.inf, logs
    return math.log(sums[-1]) + math.log(2) * int(tops[-1]), logs - np.log(sums).repeat(sizes)
