"""Tables of beliefs: a proposition in each row, and beside it a probability or a range."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import polars as pl

from likely.errors import FileFormatError, ModelError
from likely.formats.source import InvalidModelFile
from likely.formats.tables.cells import unguarded
from likely.formats.tables.grids import HEAD_ROWS
from likely.formats.tables.numerals import numbers
from likely.formats.tables.reading import holds_grids, place, read_grids, read_table

T = TypeVar("T")
Row = tuple[int, list[str]]

# The words that head each kind of column.
_PROPOSITION = {"proposition", "belief", "statement", "event"}
_VALUE = {"probability", "prob", "p", "chance", "range", "value", "price"}
_LOWER, _UPPER = {"lower", "min"}, {"upper", "max"}
_HEADINGS = frozenset(_PROPOSITION | _VALUE | _LOWER | _UPPER)
_BRACKETED = re.compile(r"(?:between\s*)?[\[(](.*)[\])]", re.IGNORECASE)
_TO = re.compile(r"\s*(?:\.\.+|…|\bto\b|;|,\s|[–—]|(?<=[\d%\s])-)\s*", re.IGNORECASE)
_ONE_SIDED = re.compile(r"(>=|≥)\s*(.*)|(?:<=|≤)\s*(.*)")


def read_beliefs(source: Any, make: Callable[[str, Any], T]) -> list[T]:
    """What `make` gives for each proposition and its range. The header may be left out."""
    rows = list(_rows(source))
    header = next((at for at, (_, cells) in enumerate(rows) if len(cells) > 1), None)
    if header is not None and (columns := _columns(names := rows[header][1])):
        rows = [(row, _chosen(cells, columns, len(names))) for row, cells in rows[header + 1 :]]
    if not rows:
        raise FileFormatError(f"{place(source)} holds no beliefs.")
    texts = [end for number, cells in rows for end in _ends(cells, place(source, number))]
    ends = numbers(pl.Series(texts), where=lambda at: place(source, rows[at // 2][0])).tolist()
    beliefs = []
    for (number, cells), lower, upper in zip(rows, ends[::2], ends[1::2], strict=True):
        try:
            beliefs.append(make(cells[0], lower if lower == upper else (lower, upper)))
        except ModelError as error:
            raise InvalidModelFile(f"{place(source, number)}: {error}") from None
    return beliefs


def holds_beliefs(source: Any, names: Iterable[str]) -> bool:
    """Whether a table is one of beliefs about these names. In a joint table they head columns."""
    rows = [cells for _, cells in islice(_rows(source), HEAD_ROWS) if len(cells) > 1]
    if not rows:
        return True
    first, is_narrow = rows[0], len(rows[0]) <= 3
    if is_narrow and re.search(r"\d", first[-1]):
        return True
    is_asked_about = set(_words(*first)).intersection(_words(*names)) - _VALUE
    return not is_asked_about and (is_narrow or _columns(first) is not None)


def _rows(source: Any) -> Iterator[Row]:
    """The rows that are not empty, without any margin and the blanks at their ends."""
    frames = (
        read_grids(source, _HEADINGS)
        if holds_grids(source)
        else [read_table(source, numbered=True)]
    )
    for frame in frames:
        texts = [unguarded(pl.col(name).cast(pl.String)) for name in frame.columns[:-1]]
        cells = frame.select(text.alias(str(at)) for at, text in enumerate(texts))
        cells = cells.select(pl.all().str.strip_chars().fill_null(""))
        margin = next((at for at, column in enumerate(cells) if (column != "").any()), 0)
        for number, row in zip(frame[:, -1], cells.iter_rows(), strict=True):
            if filled := [at for at, cell in enumerate(row) if cell]:
                yield number, list(row[margin : filled[-1] + 1])


def _words(*texts: str) -> list[str]:
    return re.findall(r"\w+", " ".join(texts).casefold())


def _columns(header: list[str]) -> list[int] | None:
    """Where the proposition stands, and then its value or its two ends. None if it is no header."""
    if any(re.search(r"\d", cell) for cell in header):
        return None

    def headed(words: set[str]) -> list[int]:
        return [at for at, cell in enumerate(header) if words.intersection(_words(cell))]

    ends = [*headed(_LOWER), *headed(_UPPER)]
    values = ends or headed(_VALUE)[-1:]
    others = [at for at, cell in enumerate(header) if cell and at not in values]
    if len(others) > 1:
        others = [at for at in headed(_PROPOSITION) if at in others]
    if len(others) != 1 or len(values) != (2 if ends else 1):
        return None
    spare = set(headed(_VALUE)).difference(others, values)  # It is unclear which one counts.
    return None if spare else [*others, *values]


def _chosen(cells: list[str], columns: list[int], width: int) -> list[str]:
    """Cells beyond the header stay, to be refused."""
    first, *values = [cells[at] if at < len(cells) else "" for at in columns]
    if len(cells) > width:
        return [first, *values, "", *cells[width:]]
    return [first, *values] if values[-1] else [first, *values[:-1]]


def _ends(cells: list[str], where: str) -> list[str]:
    """The texts of the lower and the upper end."""
    ends = cells[1:]
    if len(ends) == 1:
        if side := _ONE_SIDED.fullmatch(ends[0]):
            ends = [side[2], "1"] if side[1] else ["0", side[3]]
        elif inside := _BRACKETED.fullmatch(ends[0]):
            ends = _TO.split(inside[1]) if _TO.search(inside[1]) else inside[1].split(",")
        else:
            ends = _TO.split(ends[0])
    if not (cells[0] and 1 <= len(ends) <= 2 and all(re.search(r"\d", end) for end in ends)):
        raise FileFormatError(
            f"{where}: Expected a proposition and its probability or range, such as 0.7 or 0.6 to "
            f"0.8; found {', '.join(map(repr, cells))}. A header calls its columns "
            '"belief" and "probability", and a cell that holds the separator goes in "quotes".'
        )
    return [ends[0], ends[-1]]
