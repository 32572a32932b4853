"""Cells to the positions of their states.

Polars hashes a column, a kernel numbers the distinct hashes, and Python looks up one cell for
each. That is about twice as fast as a cast to an Enum, and serves every type and spelling.
Two different values share their 64 bits once in 10^19 pairs.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
import polars as pl

from likely.arrays import Array, Ints
from likely.errors import QueryError
from likely.formats.tables.cells import MISSING, bare, with_decimal_point
from likely.formats.tables.columns import map_columns, nameless
from likely.formats.tables.headers import match_columns
from likely.formats.tables.numerals import measurements
from likely.formats.tables.states import plain_values
from likely.jit import Kernel
from likely.structure.variables import Variable

BLANK, UNKNOWN = -1, -2
_FEW_ROWS = 200


def encode(column: pl.Series, variable: Variable) -> Array:
    """For each cell the position of its state, or `BLANK`, or `UNKNOWN`."""
    codes = np.empty(len(column), _code_type([variable]))
    _encode_into(codes, column, variable)
    return codes


def encode_frame(frame: pl.DataFrame, variables: Iterable[Variable]) -> Array:
    """`encode` for each variable, as `codes[variable, row]`: int16, unless that is too narrow.

    Columns are found as by `match_columns`. A variable without one is blank throughout.
    """
    listed = list(variables)
    columns = match_columns(frame.columns, [variable.name for variable in listed])
    codes = np.empty((len(listed), frame.height), _code_type(listed))

    types = frame.schema
    enums = [at for at, kind in enumerate(types.values()) if isinstance(kind, pl.Enum)]
    keys = frame.select(pl.nth(enums).to_physical()).to_dict() if enums else {}

    def fill(row: Array, variable: Variable) -> None:
        name = columns.get(variable.name)
        if name is None:
            row.fill(BLANK)
        elif name in keys and len(labels := types[name].categories) <= frame.height:  # type: ignore[attr-defined]
            _encode_keys(row, keys[name], labels, variable)
        else:
            _encode_into(row, frame[name], variable)

    effort = len(listed) - len(enums) * 7 // 8  # An Enum takes an eighth of the time.
    map_columns(fill, codes, listed, cells=effort * frame.height)
    return codes


def unknown_cell(place: str, column: str, variable: Variable, cell: object) -> QueryError:
    return QueryError(
        f"{place}, column {column}: {variable.unknown(cell)} To treat such cells as unobserved, "
        "pass unknown='blank' (--unknown blank)."
    )


def _code_type(variables: list[Variable]) -> type[np.signedinteger]:
    return np.int16 if all(len(variable.states) < 2**15 for variable in variables) else np.int32


def _encode_into(codes: Array, column: pl.Series, variable: Variable) -> None:
    if variable.bins:
        values = measurements(column)
        codes[:] = variable.bins.find_all(values, UNKNOWN)
        (others,) = np.isnan(values).nonzero()
        theirs = np.empty(len(others), codes.dtype)
        _encode_labels(theirs, nameless(column).gather(others), variable)
        codes[others] = theirs
    else:
        _encode_labels(codes, column, variable)


def _encode_keys(codes: Array, keys: pl.Series, labels: pl.Series, variable: Variable) -> None:
    """An Enum has numbered its cells already."""
    meanings = [_code_of(label, variable) for label in labels.to_list()]
    if keys.has_nulls():
        keys = nameless(keys).cast(pl.UInt32).fill_null(len(meanings))
    elif meanings == list(range(len(meanings))):
        codes[:] = keys.to_numpy()
        return
    meant = np.array([*meanings, BLANK], codes.dtype)
    _translate.sized(len(keys) / 4)(keys.to_numpy(), meant, codes)


def _encode_labels(codes: Array, column: pl.Series, variable: Variable) -> None:
    if len(column) <= _FEW_ROWS or column.dtype == pl.Object:
        codes[:] = _looked_up(column, variable)
        return
    cells, numbers = distinct(column)
    meanings = _looked_up(cells, variable)
    _translate.sized(len(column) / 4)(numbers, np.array(meanings, codes.dtype), codes)


def distinct(column: pl.Series) -> tuple[pl.Series, Array]:
    """The distinct cells, null among them, and for each row the position of its own."""
    column = nameless(column)
    hashes = column.hash().to_numpy().view(np.int64)
    numbers = np.empty(len(column), np.uint32)
    slots = 1024
    while True:
        table, first_rows = np.zeros(slots, np.int64), np.empty(slots, np.int64)
        found = _number_distinct.sized(len(column))(hashes, table, first_rows, numbers)
        if found >= 0:
            return column[first_rows[:found]], numbers
        slots *= 16


def _looked_up(column: pl.Series, variable: Variable) -> list[int]:
    return [_code_of(value, variable) for value in plain_values(column)]


def _code_of(value: object, variable: Variable) -> int:
    if value is None:
        return BLANK
    found = variable.find(value)
    if found is None and isinstance(value, str):
        for text in (value.strip(), bare(value), with_decimal_point(bare(value))):
            if (found := variable.find(text)) is not None:
                return found
        return BLANK if bare(value).casefold() in MISSING else UNKNOWN
    return UNKNOWN if found is None else found


@Kernel
def _number_distinct(hashes: Ints, table: Ints, first_rows: Ints, numbers: Array) -> int:
    """Number the hashes as they first occur, and count them; or -1 if `table` is too small."""
    mask, found = len(table) - 1, 0
    for row in range(len(hashes)):
        key = hashes[row]
        slot = (key >> 24) & mask
        while table[slot] and hashes[first_rows[table[slot] - 1]] != key:
            slot = (slot + 1) & mask
        if not table[slot]:
            if 4 * found > mask:
                return -1
            first_rows[found] = row
            found += 1
            table[slot] = found
        numbers[row] = table[slot] - 1
    return found


@Kernel
def _translate(numbers: Array, meanings: Array, codes: Array) -> None:
    for row in range(len(numbers)):
        codes[row] = meanings[numbers[row]]
