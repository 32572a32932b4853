"""Excel workbooks, read and written a row at a time."""

from __future__ import annotations

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any, BinaryIO

import openpyxl
import polars as pl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

from likely.errors import FileFormatError, TooLarge
from likely.formats.files import MAX_FILE_BYTES, FilePath
from likely.formats.tables.cells import AMBIGUOUS_NUMBER
from likely.formats.tables.grids import HEAD_ROWS, Record, extent, grid_of, width_of
from likely.formats.tables.headers import matches

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS = 2**20, 2**14, 2**15 - 1  # Excel's own limits
_CELLS_AT_ONCE = 2**18


def read_grids(path: FilePath, file: BinaryIO, expected: frozenset[str]) -> Iterator[pl.DataFrame]:
    """The grids of the first visible sheet that has the most expected names, or else a table."""
    with _reading(path):
        unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
    if unpacked > 4 * MAX_FILE_BYTES:
        raise TooLarge(
            f"{path} holds more than the limit of {MAX_FILE_BYTES >> 18:,} MB, unpacked."
        )
    with _reading(path):
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        heads = [list(islice(filter(None, _records(sheet)), HEAD_ROWS)) for sheet in sheets]
        head, sheet = max(
            zip(heads, sheets, strict=True), key=lambda pair: _merit(pair[0], expected)
        )
    width = width_of(path, head)
    rows = enumerate(_records(sheet), start=1)
    size = count = max(_CELLS_AT_ONCE // width, 10 * HEAD_ROWS)
    while count == size:
        with _reading(path):
            records = dict(islice(rows, size))
        count = len(records)
        yield grid_of(path, records, width)


def _merit(head: list[Record], expected: frozenset[str]) -> tuple[int, bool, bool]:
    named = max((matches(record, expected) for record in head), default=0)
    return named, sum(len(record) > 1 for record in head) > 1, bool(head)


@contextmanager
def _reading(path: FilePath) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and the like.
            yield
    except Exception as error:  # openpyxl lets many kinds escape from a damaged file.
        raise FileFormatError(f"{path} is damaged, or is not an xlsx workbook: {error}") from None


def _records(sheet: Any) -> Iterator[Record]:
    """The rows up to the last that has a value."""
    sheet.reset_dimensions()  # Some programs state them wrongly.
    empty_rows = 0
    for values in islice(sheet.iter_rows(values_only=True), _MAX_ROWS):
        record = [None if value is None else _text(value) for value in values]
        if size := extent(record):
            yield from [[]] * empty_rows
            yield record[:size]
        empty_rows = 0 if size else empty_rows + 1


def _text(value: object) -> str:
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        value = value.date()
    text = str(value)
    # A fourth decimal keeps a true number from looking like one with a thousands mark.
    return text + "0" if isinstance(value, float) and re.fullmatch(AMBIGUOUS_NUMBER, text) else text


def write(path: FilePath, file: BinaryIO, batches: Iterable[pl.DataFrame]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet, count = book.create_sheet("Sheet1"), 0
    try:
        for batch in batches:
            rows = batch.rows() if count else [tuple(batch.columns), *batch.rows()]
            count += len(rows)
            if count > _MAX_ROWS or batch.width > _MAX_COLUMNS:
                raise FileFormatError(
                    f"Cannot save {path}: a sheet holds at most {_MAX_ROWS:,} rows and "
                    f"{_MAX_COLUMNS:,} columns. Use .csv or .parquet."
                )
            for row in rows:
                sheet.append([_cell(path, sheet, value) for value in row])
    except BaseException:
        sheet.close()
        raise
    book.save(file)


def _cell(path: FilePath, sheet: Any, value: object) -> object:
    if value is None or isinstance(value, int) or (isinstance(value, float) and value - value == 0):
        return value
    text = str(value)
    if len(text) > _MAX_CHARACTERS or "\r" in text or ILLEGAL_CHARACTERS_RE.search(text):
        raise FileFormatError(
            f"Cannot save {path}: a cell cannot hold the text {text[:40]!r}. Use .csv or .parquet."
        )
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # Or text that begins with = would be a formula.
    return cell
