"""Run a long program in stages, to share large operations among threads and stay interruptible."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from likely.arrays import starts_of
from likely.engine.sweep import AS_SET
from likely.engine.tiles import Program
from likely.progress import Progress
from likely.threads import in_parallel

_PART = 2**16  # Packs that repay handing them to a thread.
_MOST_PARTS = 64
_STAGE = 2**25  # Packs between chances to see Ctrl-C.


class Stage(NamedTuple):
    parts: list[tuple[int, int]]  # Ranges of tiles that may run at the same time.
    packs: float


def stages_of(program: Program) -> list[Stage] | None:
    """None if the program is best run in one go."""
    tiles = program.tiles
    done = starts_of(program.packs.astype(np.int64))
    bounds = np.append(tiles["opens"].nonzero()[0], len(tiles))
    stages: list[Stage] = []

    def add_serial(start: int, stop: int) -> None:
        cuts = done.searchsorted(np.arange(done[start] + _STAGE, done[stop], _STAGE)).tolist()
        for first, last in pairwise(sorted({start, *cuts, stop})):
            stages.append(Stage([(first, last)], float(done[last] - done[first])))

    position = 0
    for large in (np.diff(done[bounds]) >= 2 * _PART).nonzero()[0]:
        start, stop = int(bounds[large]), int(bounds[large + 1])
        # The first tile checks and rescales the operands, so it runs before any other.
        splits = np.append(start + 1 + tiles["splits"][start + 1 : stop].nonzero()[0], stop)
        packs = int(done[stop] - done[splits[0]])
        if len(splits) < 3 or packs < _PART:
            continue
        add_serial(position, int(splits[0]))
        count = max(min(packs // _PART, _MOST_PARTS) // 2 * 2, 2, 8 * packs // _STAGE)
        shares = np.linspace(done[splits[0]], done[stop], count + 1)
        cuts = sorted({*splits[done[splits].searchsorted(shares[:-1])].tolist(), stop})
        stages.append(Stage(list(pairwise(cuts)), packs))
        position = stop
    add_serial(position, len(tiles))
    return stages if len(stages) > 1 else None


def run_in_stages(run: Callable[[int, int], float], stages: list[Stage], tiles: int) -> float:
    """Call `run(start, stop)` as `run_tiles` expects, and give the last result or the first NaN."""
    run(AS_SET, 0)
    with Progress("Computing", sum(stage.packs for stage in stages)) as progress:
        for stage in stages:
            if math.isnan(sum(in_parallel(lambda part: run(*part), stage.parts))):
                return math.nan
            progress.advance(stage.packs)
    return run(tiles, tiles + 1)
