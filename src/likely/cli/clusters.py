"""The option that sends a command's work to a Dask cluster."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from likely.errors import LikelyError
from likely.extras import require

Scheduler = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS",
        help="A Dask scheduler. Its workers read DATA, which may then be a folder of tables.",
    ),
]

_CONNECTING_SECONDS = 10


@contextmanager
def table_at(path: Path, scheduler: str | None) -> Iterator[Any]:
    """The path as it is, or in partitions while connected to the scheduler."""
    if scheduler is None:
        yield path
        return
    from likely.formats.tables.partitions import partitioned

    partitions, distributed = partitioned(path), require("distributed", extra="dask")
    try:
        client = distributed.Client(scheduler, timeout=_CONNECTING_SECONDS)
    except (OSError, ValueError) as error:
        raise LikelyError(f"No Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        yield partitions
