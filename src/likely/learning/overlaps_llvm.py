"""The compiled form of `overlaps`."""

from __future__ import annotations

from typing import Any

from llvmlite import ir
from numba import types

from likely.engine.packs import PACK
from likely.engine.packs_llvm import call, lower, splat
from likely.learning.overlaps import add_overlaps

_WORDS = ir.VectorType(ir.IntType(64), PACK)


def _add_overlaps(
    builder: Any, counts: Any, at: Any, words: Any, start: Any, mask: Any, shift: Any
) -> None:
    target, source = (
        builder.bitcast(builder.gep(array, [index]), _WORDS.as_pointer())
        for array, index in ((counts, at), (words, start))
    )
    shared = builder.and_(builder.load(source, align=8), splat(builder, mask))
    ones = call(builder, f"llvm.ctpop.v{PACK}i64", _WORDS, shared)
    more = builder.shl(ones, splat(builder, shift))
    builder.store(builder.add(builder.load(target, align=8), more), target, align=8)


lower(add_overlaps, lambda counts, at, words, start, mask, shift: types.none, _add_overlaps)
