"""Run kernels side by side. They release the GIL, so plain threads are enough."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from likely.resources import current_limits

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

Part = TypeVar("Part")
Result = TypeVar("Result")


def in_parallel(task: Callable[[Part], Result], parts: Sequence[Part]) -> list[Result]:
    """`task` of each part, in order. The calling thread takes parts too, so calls may nest."""
    results: dict[int, Result] = {}
    waiting = list(enumerate(parts))[::-1]

    def work() -> None:
        while True:
            try:
                position, part = waiting.pop()
            except IndexError:
                return
            try:
                results[position] = task(part)
            except BaseException:
                waiting.clear()
                raise

    others = min(current_limits().workers, len(parts)) - 1 if len(parts) > 1 else 0
    futures = [_pool(os.getpid()).submit(copy_context().run, work) for _ in range(others)]
    work()
    for future in futures:
        if not future.cancel():
            future.result()
    return [results[position] for position in range(len(parts))]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One pool for each process, since a forked child has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(os.cpu_count(), thread_name_prefix="likely")
