"""Two aids to working on Polars columns one by one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

import polars as pl

from likely.threads import in_parallel

_THREADED_CELLS = 500_000
_T = TypeVar("_T")


def nameless(column: pl.Series) -> pl.Series:
    """Most methods of a Series take a name such as `^a$` for a pattern, and then fail."""
    return column.alias("")


def map_columns(function: Callable[..., _T], *columns: Iterable[Any], cells: int) -> list[_T]:
    """Like `map`, on threads where there are enough cells in all to repay them."""
    if cells < _THREADED_CELLS:
        return list(map(function, *columns))
    return in_parallel(lambda arguments: function(*arguments), list(zip(*columns, strict=True)))
