"""The one step of counting with bits: NumPy when uncompiled, and SIMD when compiled."""

from __future__ import annotations

import numpy as np

from likely.arrays import Ints
from likely.engine.packs import PACK
from likely.jit import intrinsic


@intrinsic
def add_overlaps(counts: Ints, at: int, words: Ints, start: int, mask: int, shift: int) -> None:
    """To each of a pack of counts, add 2**shift for each bit that its word shares with `mask`."""
    shared = np.bitwise_count((words[start : start + PACK] & mask).view(np.uint64))
    counts[at : at + PACK] += shared.astype(np.int64) << shift
