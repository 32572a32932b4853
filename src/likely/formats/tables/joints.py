"""A joint distribution from a table: a row per world, or a cross table."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from likely.arrays import Ints
from likely.errors import FileFormatError, ModelError, TooLarge, listing
from likely.formats.files import FilePath
from likely.formats.tables import frames
from likely.formats.tables.codes import encode_frame
from likely.formats.tables.columns import nameless
from likely.formats.tables.crosstabs import CrossTable
from likely.formats.tables.grids import ROW, records_of
from likely.formats.tables.headers import name_keys
from likely.formats.tables.reading import (
    below_header,
    found_columns,
    holds_grids,
    place,
    read_grids,
    read_table,
)
from likely.formats.tables.states import states_of
from likely.formats.tables.totals import are_whole
from likely.formats.tables.worlds import (
    USUAL_NAMES,
    Worlds,
    listed_worlds,
    weight_by_content,
    weight_by_name,
    without_empty_rows,
)
from likely.structure.descriptions import JointDescription, describe_setting
from likely.structure.variables import Variable, checked_variable

MAX_WORLDS = 2**27
MAX_CELLS = 2**27
_MAX_CROSS_CELLS = 2**20
_MAX_AXES = 64


def read_joint(path: FilePath) -> JointDescription:
    return joint_from_table(path)


def joint_from_table(
    source: Any, *, weight: str | None = None, counts: bool | None = None
) -> JointDescription:
    """`weight` names the column of numbers, and `counts` says whether to divide by their sum."""
    worlds = _worlds(source, weight)
    if counts is None:
        counts = are_whole(worlds.weights) if worlds.counts is None else worlds.counts
    variables, positions = _positions(source, worlds)
    for row in np.flatnonzero(worlds.weights < 0)[:1].tolist():
        kind = "count" if counts else "probability"
        raise ModelError(
            f"{worlds.where(row)}: {worlds.weights[row]:g} is negative; a {kind} is not."
        )
    if not counts:
        _check_listed_once(worlds, variables, positions)
    shape = [len(variable.states) for variable in variables]
    table = np.bincount(positions, worlds.weights, math.prod(shape)).reshape(shape)
    with np.errstate(over="ignore"):
        total = float(table.sum())
    if counts and not 0 < total < math.inf:
        raise ModelError(f"{place(source)}: The counts sum to {total:g}.")
    try:
        return JointDescription(variables, table / (total if counts else 1.0))
    except ModelError as error:
        hint = " If these are counts or weights, name their column 'count' or pass counts=True."
        raise ModelError(f"{place(source)}: {error}{hint if total > 1.5 else ''}") from None


def _worlds(source: Any, weight: str | None) -> Worlds:
    if weight is None and frames.is_pandas(source) and any(source.columns.names):
        records = frames.cross_records(source)
        if (crossed := CrossTable(records, [place(source)] * len(records))).is_plausible:
            return crossed.worlds()
    if not holds_grids(source):
        table = without_empty_rows(read_table(frames.with_index(source), numbered=True))
        return _listed(source, table, weight) or _unnamed(source, table, None)
    names = [weight] if weight else USUAL_NAMES
    grid = pl.concat(_limited(source, read_grids(source, name_keys(names))))
    try:
        table = without_empty_rows(pl.concat(below_header(source, iter([grid]), names)))
    except FileFormatError:  # The labels of a cross table repeat, or leave gaps.
        if weight is None and (cross := _cross_table(source, grid)):
            return cross.worlds()
        raise
    return _listed(source, table, weight) or _unnamed(source, table, grid)


def _limited(path: FilePath, grids: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    cells = 0
    for grid in grids:
        cells += grid.height * grid.width
        if cells > MAX_CELLS:
            raise TooLarge(
                f"{path} has more than {MAX_CELLS:,} cells, the limit for a joint table."
            )
        yield grid


def _listed(source: Any, table: pl.DataFrame, weight: str | None) -> Worlds | None:
    """The worlds, if the user or the header names the column of weights."""
    if not table.height:
        raise FileFormatError(f"{place(source)} has no rows under its header.")
    if weight is None:
        weight = weight_by_name(table)
    else:
        weight = found_columns(source, table.columns, [weight])[weight]
    return None if weight is None else listed_worlds(table, weight, partial(place, source))


def _unnamed(source: Any, table: pl.DataFrame, grid: pl.DataFrame | None) -> Worlds:
    """The worlds of a cross table, or else of a table whose numbers give their column away."""
    refusal = FileFormatError(
        f"{place(source)} has no clear column of probabilities or counts among "
        f"{listing(table.columns[:-1])}. Name one 'probability' or 'count'. If each row is one "
        "observation, learn a model from it instead."
    )
    if grid is None:
        header = pl.DataFrame([pl.Series(name, [name]) for name in table.columns[:-1]])
        text = pl.DataFrame(
            [nameless(table[name]).cast(pl.String).alias(name) for name in header.columns]
        )
        grid = pl.concat([header, text]).hstack([pl.Series(ROW, [table[ROW][0] - 1, *table[ROW]])])
    cross = _cross_table(source, grid)
    if cross and cross.names_its_columns:
        return cross.worlds()
    weight = weight_by_content(table)
    if weight is not None:
        return listed_worlds(table, weight, partial(place, source))
    if cross and table.height < 50:
        return cross.worlds()  # Says what the table lacks.
    raise refusal


def _cross_table(source: Any, grid: pl.DataFrame) -> CrossTable | None:
    if grid.height * grid.width > _MAX_CROSS_CELLS:
        return None
    records = records_of(grid)
    cross = CrossTable(list(records.values()), [place(source, row) for row in records])
    return cross if cross.is_plausible else None


def _positions(source: Any, worlds: Worlds) -> tuple[list[Variable], Ints]:
    """The variables, and the place of each row's world in the flat table."""
    if not worlds.states.width:
        raise FileFormatError(f"{place(source)} needs a column for a variable beside its numbers.")
    variables = [_variable(source, column) for column in worlds.states]
    shape = [len(variable.states) for variable in variables]
    if math.prod(shape) > MAX_WORLDS or len(shape) >= _MAX_AXES:
        widest = max(variables, key=lambda variable: len(variable.states))
        raise TooLarge(
            f"{place(source)} has {len(shape)} variables, of which {widest.name} has "
            f"{len(widest.states):,} states. A joint table holds at most {MAX_WORLDS:,} worlds."
        )
    codes = encode_frame(worlds.states, variables)
    for row, column in np.argwhere(codes.T < 0)[:1].tolist():
        raise FileFormatError(
            f"{worlds.where(row)}: The state of {variables[column].name} is blank."
        )
    return variables, np.asarray(np.ravel_multi_index(tuple(codes), shape))


def _variable(source: Any, column: pl.Series) -> Variable:
    """States stand in the order in which the table first lists them."""
    if isinstance(column.dtype, pl.Enum):
        states = states_of(column.dtype.categories)
    else:
        states = states_of(nameless(column).unique(maintain_order=True))
    if not states:
        raise FileFormatError(f"{place(source)}: Every state of {column.name} is blank.")
    return checked_variable(column.name, states)


def _check_listed_once(worlds: Worlds, variables: list[Variable], positions: Ints) -> None:
    for row in (~pl.Series(positions).is_first_distinct()).arg_true().head(1):
        world = describe_setting(variables, int(positions[row]))
        raise ModelError(f"{worlds.where(row)}: The world {world} already has a probability.")
