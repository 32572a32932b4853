"""The rules that every distribution in a model must meet."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from likely.arrays import Floats, frozen, starts_of
from likely.errors import ModelError, warn

_ROUNDING = 1e-14  # Closer than this is left alone, so that checking twice changes nothing.
_SILENT = 1e-4 + 1e-12
_TOLERATED = 1e-2 + 1e-12


def checked_distributions(
    tables: Sequence[Floats],
    name_row: Callable[[int, int], str],
    owner: Callable[[int], str | None] = lambda _: None,
) -> list[Floats]:
    """Read-only copies of `tables`, in which each row along the last axis sums to 1.

    `name_row(table, row)` words the place of a faulty row, and `owner(table)` names its variable.
    All tables are checked in one pass, because a NumPy call for each would cost more than reading
    a small file.
    """
    if not tables:
        return []
    entries = np.concatenate(tables, axis=None, dtype=np.float64)
    widths = [table.shape[-1] for table in tables]
    row_counts = [table.size // width for table, width in zip(tables, widths, strict=True)]
    row_widths = np.array(widths).repeat(row_counts)
    row_starts = starts_of(row_widths)

    def place(row: int) -> tuple[str, str | None]:
        first_rows = starts_of(row_counts)
        table = int(np.searchsorted(first_rows, row, side="right")) - 1
        return name_row(table, row - int(first_rows[table])), owner(table)

    if not (entries.min() >= 0 and entries.max() < 1e100):
        entry = int(np.argmin((entries >= 0) & (entries < 1e100)))
        row = int(np.searchsorted(row_starts, entry, side="right")) - 1
        what, name = place(row)
        raise ModelError(f"{what} holds {entries[entry]:g}; a probability is from 0 to 1.", name)
    sums = np.add.reduceat(entries, row_starts[:-1])
    errors = np.abs(sums - 1)
    worst = int(errors.argmax())
    if errors[worst] > _SILENT:
        what, name = place(worst)
        message = f"{what} sums to {sums[worst]:.6g}, not 1"
        if errors[worst] > _TOLERATED:
            raise ModelError(f"{message}.", name)
        others = int(np.count_nonzero(errors > _SILENT)) - 1
        warn(f"{message}, and was rescaled{f', as were {others:,} other rows' if others else ''}.")
    if errors[worst] > _ROUNDING:
        entries /= np.where(errors > _ROUNDING, sums, 1.0).repeat(row_widths)
    frozen(entries)
    checked, start = [], 0
    for table in tables:
        checked.append(entries[start : start + table.size].reshape(table.shape))
        start += table.size
    return checked


def checked_weights(weights: Floats, what: str) -> Floats:
    """A read-only copy of numbers that need not sum to 1, but are finite and not negative."""
    copy = np.array(weights, dtype=np.float64, order="C")
    valid = (copy >= 0) & (copy < np.inf)
    if not valid.all():
        raise ModelError(f"{what} holds {copy[~valid][0]:g}; it must be finite and not negative.")
    return frozen(copy)
