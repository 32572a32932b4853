"""Packs of eight numbers: NumPy arrays when uncompiled, and SIMD registers when compiled.

LLVM's own vectoriser needs long loops, and the runs in most tables are short. Both forms round
alike, so answers do not depend on which one ran. A mask has a bit for each lane in use.
"""

from __future__ import annotations

import numpy as np

from likely.arrays import Floats
from likely.jit import intrinsic

PACK = 8
FULL = 2**PACK - 1


@intrinsic
def zeros() -> Floats:
    return np.zeros(PACK)


@intrinsic
def load(memory: Floats, at: int, step: int, mask: int) -> Floats:
    """Entries `step` apart, with zeros in unused lanes. A step of 0 fills all lanes alike."""
    if not step:
        return np.full(PACK, memory[at])
    pack, used = np.zeros(PACK), int(mask).bit_length()
    pack[:used] = memory[at : at + used * step : step]
    return pack


@intrinsic
def fold(total: Floats, x: Floats, y: Floats, maximise: int) -> Floats:
    """The total with the products of `x` and `y` added, or their maximum with it."""
    return np.maximum(total, x * y) if maximise else total + x * y


@intrinsic
def store(
    memory: Floats, at: int, step: int, mask: int, pack: Floats, adds: bool, maximise: int
) -> None:
    """Write a pack, or fold it into what is there. A step of 0 folds its lanes into one entry."""
    combine = np.maximum if maximise else np.add
    while not step and len(pack) > 1:
        pack = combine(pack[: len(pack) // 2], pack[len(pack) // 2 :])
    used = int(mask).bit_length() if step else 1
    place = memory[at :: step or 1][:used]
    place[:] = combine(place, pack[:used]) if adds else pack[:used]
