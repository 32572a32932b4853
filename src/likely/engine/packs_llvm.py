"""The compiled form of `packs`, as portable LLVM vector instructions."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from likely.engine.packs import PACK, fold, load, store, zeros

_DOUBLE, _I32, _I64 = ir.DoubleType(), ir.IntType(32), ir.IntType(64)
_VECTOR = ir.VectorType(_DOUBLE, PACK)
_ZEROS = ir.Constant(_VECTOR, None)
_ALIGNMENT = _I32(8)


class _PackType(types.Type):  # type: ignore[misc]
    pass


_PACK = _PackType("Pack")
register_model(_PackType)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def lower(function: Any, typer: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Compile `function` as `emit(builder, *arguments)`, with arrays as pointers and int64s."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = []
        for kind, value in zip(signature.args, values, strict=True):
            if isinstance(kind, types.Array):
                value = context.make_array(kind)(context, builder, value).data
            elif kind != _PACK:
                value = context.cast(builder, value, kind, types.int64)
            arguments.append(value)
        result = emit(builder, *arguments)
        return context.get_dummy_value() if result is None else result

    type_callable(function)(lambda _: typer)
    lower_builtin(function, types.VarArg(types.Any))(generate)


def _choose(builder: Any, condition: Any, then: Callable[[], Any], other: Callable[[], Any]) -> Any:
    """A branch whose arms give a pack, or nothing."""
    arms = []
    with builder.if_else(condition) as blocks:
        for block, emit in zip(blocks, (then, other), strict=True):
            with block:
                arms.append((emit(), builder.block))
    if arms[0][0] is None:
        return None
    merged = builder.phi(_VECTOR)
    for value, block in arms:
        merged.add_incoming(value, block)
    return merged


def _equals(builder: Any, value: Any, number: int) -> Any:
    return builder.icmp_signed("==", value, _I64(number))


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(
        vector, vector, ir.Constant(ir.VectorType(_I32, len(lanes)), lanes)
    )


def splat(builder: Any, value: Any) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, PACK), None)
    return _pick(builder, builder.insert_element(blank, value, _I32(0)), [0] * PACK)


def call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _lanes(builder: Any, mask: Any) -> Any:
    return builder.bitcast(
        builder.trunc(mask, ir.IntType(PACK)), ir.VectorType(ir.IntType(1), PACK)
    )


def _whole(builder: Any, memory: Any, at: Any) -> Any:
    return builder.bitcast(builder.gep(memory, [at]), _VECTOR.as_pointer())


def _scattered(builder: Any, memory: Any, at: Any, step: Any, mask: Any) -> list[Any]:
    """A pointer for each lane. Unused lanes point at the first entry, to stay in bounds."""
    pointers = []
    for lane in range(PACK):
        used = builder.icmp_signed(">=", mask, _I64(1 << lane))
        offset = builder.select(used, builder.mul(step, _I64(lane)), _I64(0))
        pointers.append(builder.gep(memory, [builder.add(at, offset)]))
    return pointers


def _combine(builder: Any, a: Any, b: Any, maximise: Any) -> Any:
    larger = builder.select(builder.fcmp_ordered(">", a, b), a, b)
    return builder.select(_equals(builder, maximise, 0), builder.fadd(a, b), larger)


def _load(builder: Any, memory: Any, at: Any, step: Any, mask: Any) -> Any:
    def contiguous() -> Any:
        arguments = (_whole(builder, memory, at), _ALIGNMENT, _lanes(builder, mask), _ZEROS)
        return call(builder, f"llvm.masked.load.v{PACK}f64.p0", _VECTOR, *arguments)

    def repeated() -> Any:
        return splat(builder, builder.load(builder.gep(memory, [at])))

    def gathered() -> Any:
        pack = _ZEROS
        for lane, pointer in enumerate(_scattered(builder, memory, at, step, mask)):
            pack = builder.insert_element(pack, builder.load(pointer), _I32(lane))
        return builder.select(_lanes(builder, mask), pack, _ZEROS)

    def other() -> Any:
        return _choose(builder, _equals(builder, step, 0), repeated, gathered)

    return _choose(builder, _equals(builder, step, 1), contiguous, other)


def _fold(builder: Any, total: Any, x: Any, y: Any, maximise: Any) -> Any:
    return _combine(builder, total, builder.fmul(x, y), maximise)


def _store(
    builder: Any, memory: Any, at: Any, step: Any, mask: Any, pack: Any, adds: Any, maximise: Any
) -> None:
    def folded() -> None:
        total, half = pack, PACK // 2
        while half:
            upper = _pick(builder, total, [(lane + half) % PACK for lane in range(PACK)])
            total, half = _combine(builder, total, upper, maximise), half // 2
        pointer, value = builder.gep(memory, [at]), builder.extract_element(total, _I32(0))
        added = _combine(builder, builder.load(pointer), value, maximise)
        builder.store(builder.select(_equals(builder, adds, 0), value, added), pointer)

    def spread() -> None:
        def added() -> Any:
            return _combine(builder, _load(builder, memory, at, step, mask), pack, maximise)

        value = _choose(builder, _equals(builder, adds, 0), lambda: pack, added)

        def contiguous() -> None:
            arguments = (value, _whole(builder, memory, at), _ALIGNMENT, _lanes(builder, mask))
            call(builder, f"llvm.masked.store.v{PACK}f64.p0", ir.VoidType(), *arguments)

        def scattered() -> None:
            # Backwards, so that the first lane overwrites what the unused ones left in its place.
            pointers = _scattered(builder, memory, at, step, mask)
            for lane in reversed(range(PACK)):
                builder.store(builder.extract_element(value, _I32(lane)), pointers[lane])

        _choose(builder, _equals(builder, step, 1), contiguous, scattered)

    _choose(builder, _equals(builder, step, 0), folded, spread)


lower(zeros, lambda: _PACK, lambda builder: _ZEROS)
lower(load, lambda memory, at, step, mask: _PACK, _load)
lower(fold, lambda total, x, y, maximise: _PACK, _fold)
lower(store, lambda memory, at, step, mask, pack, adds, maximise: types.none, _store)
