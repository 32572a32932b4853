"""Data in parts, here or on a cluster. Learning only maps the parts and adds up what they give."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, Generic, Protocol, TypeVar

from likely.errors import TooLarge
from likely.extras import require
from likely.formats.tables.partitions import delayed_each
from likely.resources import current_limits, describe_bytes

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)
R = TypeVar("R")

_ADDED_AT_ONCE = 8
_MOST_GROUPS = 64
_SHARE_OF_MEMORY = 0.25


class Parts(Protocol[T_co]):
    @property
    def is_remote(self) -> bool:
        """Whether each pass costs a trip to a cluster."""

    def map(self, function: Callable[..., R], *arguments: Any) -> Parts[R]:
        """`function(part, *arguments)` for each part, worked out when it is needed."""

    def total(self, function: Callable[..., R], *arguments: Any) -> R:
        """The sum of `function(part, *arguments)`."""

    def kept(self, most: float = math.inf) -> Parts[T_co]:
        """The same parts, worked out once if they fit in memory and in `most` bytes."""

    def whole(self, join: Callable[[list[Any]], Any] | None = None) -> Parts[T_co]:
        """Like `kept`, but at once, and they must fit. `join` makes one part of a machine's."""

    def regrouped(self, split: Callable[..., Any], join: Callable[..., Any]) -> Parts[T_co]:
        """Each part is `split(part, count)` into groups, and each group's pieces are joined."""


@dataclass(frozen=True)
class Local(Generic[T]):
    """Parts that `produce` gives anew for each pass, so that only one is in memory at a time."""

    produce: Callable[[], Iterable[T]]
    is_remote: bool = False

    @staticmethod
    def of(parts: list[R]) -> Local[R]:
        return Local(lambda: parts)

    def map(self, function: Callable[..., R], *arguments: Any) -> Local[R]:
        return Local(lambda: (function(part, *arguments) for part in self.produce()))

    def total(self, function: Callable[..., R], *arguments: Any) -> R:
        return reduce(operator.add, (function(part, *arguments) for part in self.produce()))

    def kept(self, most: float = math.inf) -> Local[T]:
        complete: list[T] = []

        def produce() -> Iterator[T]:
            if complete:
                yield from complete
                return
            held: list[T] = []
            size, fits = 0, True
            for part in self.produce():
                size += part.nbytes  # type: ignore[attr-defined]
                fits = fits and size <= min(most, _room(size))
                held = [*held, part] if fits else []
                yield part
            complete[:] = held  # Two threads may both get here.

        return Local(produce)

    def whole(self, join: Callable[[list[T]], T] | None = None) -> Local[T]:
        held, size = [], 0
        for part in self.produce():
            held.append(part)
            size += part.nbytes  # type: ignore[attr-defined]
            if size > _room(size):
                raise TooLarge(
                    f"A search for structure keeps the rows in memory, and they take more than the "
                    f"{describe_bytes(_room(size))} that the limit leaves for them. Learn from a "
                    "sample and `fit` on all rows, or use a cluster (--scheduler)."
                )
        return Local.of([join(held)] if join else held)

    def regrouped(self, split: Callable[..., Any], join: Callable[..., Any]) -> Local[T]:
        return self.whole(join)


def _room(wanted: float) -> float:
    return _SHARE_OF_MEMORY * current_limits().memory_for(wanted / _SHARE_OF_MEMORY)


@dataclass(frozen=True)
class Remote(Generic[T]):
    """Dask tasks. The scheduler knows how each part came about, and remakes what a worker loses."""

    tasks: list[Any]
    is_remote: bool = True

    def map(self, function: Callable[..., R], *arguments: Any) -> Remote[R]:
        return Remote(delayed_each(partial(_applied, function, arguments), self.tasks))

    def total(self, function: Callable[..., R], *arguments: Any) -> R:
        tasks = self.map(function, *arguments).tasks
        while len(tasks) > 1:
            groups = [
                tasks[at : at + _ADDED_AT_ONCE] for at in range(0, len(tasks), _ADDED_AT_ONCE)
            ]
            tasks = delayed_each(partial(reduce, operator.add), groups)
        return tasks[0].compute()

    def kept(self, most: float = math.inf) -> Remote[T]:
        if most < math.inf:  # Not worth the workers' memory.
            return self
        return Remote(list(require("dask", extra="dask").persist(*self.tasks)))

    def whole(self, join: Callable[[list[T]], T] | None = None) -> Remote[T]:
        return self.kept()

    def regrouped(self, split: Callable[..., Any], join: Callable[..., Any]) -> Remote[T]:
        count = min(len(self.tasks), _MOST_GROUPS)
        pieces = self.map(split, count).tasks
        return Remote(delayed_each(join, [[of[at] for of in pieces] for at in range(count)]))


def _applied(function: Callable[..., R], arguments: tuple[Any, ...], part: Any) -> R:
    return function(part, *arguments)
