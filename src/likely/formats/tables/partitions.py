"""Tables in pieces that Dask's workers read, each with the same reader as a single machine."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from likely.errors import FileFormatError, LikelyError
from likely.extras import require
from likely.formats.tables.reading import holds_grids
from likely.resources import limits

_PARQUET_ROWS = 2**20


@dataclass(frozen=True)
class Partitions:
    """Tables, or delayed ones, that are one table together. `names` are for messages."""

    sources: list[Any]
    names: list[str]

    def delayed(self, task: Callable[[Any], Any]) -> list[Any]:
        """A Dask task for each partition."""
        return delayed_each(_Named(task), self.sources, self.names)


def is_dask(source: object) -> bool:
    frames = sys.modules.get("dask.dataframe")
    return frames is not None and isinstance(source, frames.DataFrame)


def partitions_of(source: Any) -> Partitions | None:
    """The partitions of a table that has some."""
    if is_dask(source):
        parts = source.to_delayed()
        return Partitions(parts, [f"partition {number}" for number in range(len(parts))])
    return source if isinstance(source, Partitions) else None


def partitioned(path: Path) -> Partitions:
    """A file, or a folder of them. Text has no safe place to cut, so only Parquet is divided."""
    files = [path]
    if path.is_dir():
        files = sorted(f for f in path.iterdir() if f.is_file() and f.name[0] not in "._")
    if not files:
        raise FileFormatError(f"The folder {path} holds no table.")
    pieces = [piece for file in files for piece in _pieces(file.absolute())]
    return Partitions([source for source, _ in pieces], [name for _, name in pieces])


def _pieces(file: Path) -> list[tuple[Any, str]]:
    if holds_grids(file):
        return [(file, "")]
    scan = pl.scan_parquet(file, glob=False)
    try:
        starts = range(0, scan.select(pl.len()).collect().item(), _PARQUET_ROWS)
    except pl.exceptions.PolarsError as error:
        raise FileFormatError(f"{file} cannot be read as Parquet: {error}") from None
    if len(starts) < 2:
        return [(file, "")]
    return [(scan.slice(at, _PARQUET_ROWS), f"{file} after {at:,} rows") for at in starts]


def delayed_each(task: Callable[..., Any], *columns: list[Any]) -> list[Any]:
    """Like `map`, as Dask tasks. The task itself is sent once, and Dask does not look inside."""
    delayed = require("dask", extra="dask").delayed
    shared = delayed([task], traverse=False)
    return [delayed(_run)(shared, *arguments) for arguments in zip(*columns, strict=True)]


def _run(task: list[Callable[..., Any]], *arguments: Any) -> Any:
    with limits(threads=1):  # Dask gives each core a task.
        return task[0](*arguments)


@dataclass(frozen=True)
class _Named:
    task: Callable[[Any], Any]

    def __call__(self, source: Any, name: str) -> Any:
        with errors_in(name):
            return self.task(source)


@contextmanager
def errors_in(partition: str) -> Iterator[None]:
    """Say in which partition an error arose."""
    try:
        yield
    except LikelyError as error:
        if partition:
            error.args = (f"In {partition}: {error}",)
        raise


def mapped(frame: Any, task: Callable[[Any], Any]) -> Any:
    """A Dask frame of the task's result on each partition. An empty one gives the columns."""
    return frame.map_partitions(task, meta=task(frame._meta), enforce_metadata=False)
