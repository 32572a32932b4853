"""Cross tables, as textbooks print them, to a row per world."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from likely.arrays import Array, Floats
from likely.errors import FileFormatError
from likely.formats.tables.cells import bare
from likely.formats.tables.grids import Record, extent
from likely.formats.tables.labels import Labels, filled_in, propositions, settings_of
from likely.formats.tables.numerals import are_numbers, numbers
from likely.formats.tables.totals import is_total, without_totals
from likely.formats.tables.worlds import Worlds

_DASHES = ("-", "–", "—")
_CORNER = re.compile(r"\s*[\\/]\s*")
_MAX_LEVELS = 6


class CrossTable:
    """Labels above and to the left of a block of numbers. `places` has the place of each row."""

    def __init__(self, records: Sequence[Record], places: Sequence[str]) -> None:
        cells = np.array([[bare(cell or "") for cell in record] for record in records], object)
        rows = _rows_of_table(cells != "") if cells.size else []
        self._cells = (
            cells[rows][:, (cells[rows] != "").any(0)] if rows else np.empty((0, 0), object)
        )
        self._places = [places[row] for row in rows]
        self._filled = self._cells != ""
        flat = pl.Series(self._cells.ravel().tolist(), dtype=pl.String)
        numeric = are_numbers(flat) | flat.is_in(_DASHES).to_numpy()
        self._numeric = numeric.reshape(self._cells.shape)
        self._top, self._left = self._corner_under_names() or self._corner()

    @property
    def is_plausible(self) -> bool:
        """Whether there are at least two columns of numbers."""
        height, width = self._cells.shape
        return bool(self._top < height and self._left + 2 <= width)

    @property
    def names_its_columns(self) -> bool:
        """Whether the header tells of which variables the columns are states."""
        _, names, levels = self._names()
        labels = self._labels_in(levels[-1])
        return bool(names[-1]) or (len(labels) > 1 and propositions(labels) is not None)

    def worlds(self) -> Worlds:
        values = self._values()
        row_names, column_names, levels = self._names()
        rows = filled_in(self._cells[self._top :, : self._left].tolist())
        columns = self._column_labels(levels)
        header = self._places[levels[-1]]
        kept_rows = without_totals(rows, values, lambda row: self._places[self._top + row])
        kept_columns = without_totals(columns, values[kept_rows].T, lambda _: header)
        places = [self._places[self._top + row] for row in kept_rows]
        down = settings_of([rows[at] for at in kept_rows], row_names, places[0], "rows")
        across = settings_of([columns[at] for at in kept_columns], column_names, header, "columns")
        if shared := down[0].keys() & across[0].keys():
            raise FileFormatError(f"{header}: {min(shared)} labels both the rows and the columns.")
        states = {name: [row[name] for row in down for _ in across] for name in down[0]}
        states |= {name: [column[name] for column in across] * len(down) for name in across[0]}
        shares = re.search("[%/]", "".join(self._cells[self._top :, self._left :].flat))
        return Worlds(
            pl.DataFrame(states),
            values[kept_rows][:, kept_columns].ravel(),
            lambda world: places[world // len(across)],
            False if shares else None,
        )

    def _corner_under_names(self) -> tuple[int, int] | None:
        """Where the numbers begin if the rows' variables are named in a row of their own.

        pandas prints so, with each level of the columns named just to the left of its labels.
        """
        for row in range(1, min(_MAX_LEVELS + 1, len(self._cells) - 1)):
            left = extent(self._cells[row].tolist())
            above = self._cells[:row]
            if left == self._cells.shape[1] or (above[:, : left - 1] != "").any():
                continue
            named = all(name and not _CORNER.search(name) for name in above[:, left - 1])
            # The outer levels repeat their labels, unlike a row of numbers under plain labels.
            nested = row == 1 or len(set(self._labels_in(0, left))) < len(above[0, left:]) - 1
            if named and nested and "=" not in above[0, left] and self._filled[:row, left].all():
                return row + 1, left
        return None

    def _corner(self) -> tuple[int, int]:
        """The row and column at which the numbers begin."""
        height, width = self._cells.shape
        text = self._filled & ~self._numeric
        top = left = 1
        while top < height and text[top, 1:].any() and not self._numeric[top, -2:].any():
            top += 1
        mostly_text = text[top:].sum(0) > self._numeric[top:].sum(0)
        while left < width and (mostly_text[left] or not self._filled[:top, left].any()):
            left += 1
        # The labels under a caption may be numbers.
        return top + (top < height and len(self._labels_in(top - 1, left)) == 1), left

    def _labels_in(self, row: int, left: int | None = None) -> Labels:
        cells = self._cells[row, self._left if left is None else left :]
        return tuple(cell for cell in cells if cell and not is_total(cell))

    def _values(self) -> Floats:
        body = self._cells[self._top :, self._left :]
        column = pl.Series(["" if cell in _DASHES else cell for cell in body.flat])

        def where(cell: int) -> str:
            return self._places[self._top + cell // body.shape[1]]

        values = numbers(column, where=where)
        for at in np.flatnonzero(np.isnan(values) & (column != "").to_numpy())[:1].tolist():
            raise FileFormatError(f"{where(at)}: {column[at]!r} is not a number.")
        return np.nan_to_num(values).reshape(body.shape)

    def _names(self) -> tuple[list[str], list[str], list[int]]:
        """The stated names of the levels of the rows and of the columns, and the rows of labels."""
        left, last = self._left, self._top - 1
        row_names = list(self._cells[last, :left])
        if left == 1 and len(self._labels_in(0)) == 1:  # Beside the caption, and above a blank.
            row_names[0] = row_names[0] or self._cells[0, 0]
        column_names, levels, caption = [], [], ""
        labelled = [row for row in range(self._top) if self._filled[row, left:].any()]
        for row in labelled:
            if row != labelled[-1] and len(labels := self._labels_in(row)) == 1:
                caption = labels[0]
                continue
            column_names.append(caption or (self._cells[row, left - 1] if row < last else ""))
            levels.append(row)
            caption = ""
        parts = _CORNER.split(row_names[-1])
        if len(parts) == 2 and not column_names[-1]:
            row_names[-1], column_names[-1] = parts
        return row_names, column_names, levels

    def _column_labels(self, levels: list[int]) -> list[Labels]:
        labels = self._cells[levels, self._left :].T.tolist()
        for column, cells in zip(labels, self._cells[: self._top, self._left :].T, strict=True):
            if not any(column):  # "Total" often stands in the caption's row, above a blank.
                column[0] = "".join(cells)
        return filled_in(labels)


def _rows_of_table(filled: Array) -> list[int]:
    """The rows that are not empty, less titles above and notes below, which keep to the left."""
    margin = filled.any(0).argmax()
    inner = np.flatnonzero(filled[:, margin + 1 :].any(1))
    # Unlike `A title, with a comma`, the caption `Rows, Columns` stands right above a blank corner.
    while len(inner) > 2 and filled[inner[0], margin] and not filled[inner[0], margin + 2 :].any():
        if not filled[inner[1], margin] and inner[1] == inner[0] + 1:
            break
        inner = inner[1:]
    return (
        [row for row in range(inner[0], inner[-1] + 1) if filled[row].any()] if len(inner) else []
    )
