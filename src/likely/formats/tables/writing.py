"""Tables to files, a batch at a time."""

from __future__ import annotations

import io
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, BinaryIO

import numpy as np
import polars as pl

from likely.errors import FileFormatError
from likely.formats.files import FilePath, atomic_write, ending_of
from likely.formats.tables.cells import bare, guarded, may_be_formula
from likely.formats.tables.columns import map_columns, nameless
from likely.formats.tables.frames import is_path
from likely.formats.tables.headers import name_key
from likely.formats.tables.states import states_of
from likely.structure.descriptions import JointDescription
from likely.structure.variables import Variable

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_WORLDS_AT_ONCE = 2**17


def write_batches(batches: Iterable[pl.DataFrame], target: Any) -> None:
    """Write one table to a path, in the format that its ending names, or as CSV to a stream.

    A file is replaced only once the last batch has been written.
    """
    if not is_path(target):
        _write_delimited(target, batches, ",")
        return
    ending = ending_of(target)
    packed = str(target).lower().endswith(".gz")
    if ending not in _SEPARATORS and (packed or ending not in (".xlsx", ".parquet")):
        raise FileFormatError(
            f"Cannot save {target}: the name of a table must end in .csv or .tsv (with or "
            "without .gz), .xlsx or .parquet."
        )
    with atomic_write(target) as file:
        if ending == ".parquet":
            _write_parquet(file, batches, Path(target).parent)
        elif ending == ".xlsx":
            from likely.formats.tables import workbooks

            workbooks.write(target, file, batches)
        else:
            _write_delimited(file, batches, _SEPARATORS[ending])


def _write_delimited(file: IO[Any], batches: Iterable[pl.DataFrame], separator: str) -> None:
    for number, batch in enumerate(batches):
        if number == 0:
            # Another separator in a name would mislead a reader.
            misleading = set(",;\t|".replace(separator, "")) & set("".join(batch.columns))
            header = pl.DataFrame([batch.columns], orient="row")
            _write_lines(file, header, separator, quote=bool(misleading))
        _write_lines(file, batch, separator, quote=False)
    file.flush()


def _write_lines(file: IO[Any], batch: pl.DataFrame, separator: str, *, quote: bool) -> None:
    columns = map_columns(_as_safe_text, batch, cells=batch.height * batch.width)
    texts = [nameless(column) for column in columns if column.dtype == pl.String]
    quote = quote or any(text.str.starts_with(" ").any() for text in texts)
    lines = io.BytesIO()
    pl.DataFrame(columns).write_csv(
        lines,
        include_header=False,
        separator=separator,
        quote_style="non_numeric" if quote else "necessary",
        null_value='""' if batch.width == 1 else "",  # An empty line would be no row.
    )
    file.write(lines.getvalue().decode() if isinstance(file, io.TextIOBase) else lines.getbuffer())


def _as_safe_text(column: pl.Series) -> pl.Series:
    if column.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return column
    if isinstance(column.dtype, pl.Enum):
        states = column.dtype.categories
        if not (may_be_formula(states) or states.str.starts_with(" ").any()):
            return column
    text = nameless(column).cast(pl.String)
    if may_be_formula(text):
        text = pl.select(guarded(pl.lit(text))).to_series()
    return text.alias(column.name)


def _write_parquet(file: BinaryIO, batches: Iterable[pl.DataFrame], folder: Path) -> None:
    """Polars cannot append to Parquet, so the batches wait on disk for one streaming pass."""
    with tempfile.TemporaryDirectory(prefix=".likely-", dir=folder) as spool:
        parts = []
        for number, batch in enumerate(batches):
            parts.append(Path(spool, f"{number}.arrow").absolute())
            batch.write_ipc(parts[-1], compression="lz4")
        pl.scan_ipc(parts, glob=False).sink_parquet(file)


def write_joint(description: JointDescription, path: FilePath) -> None:
    """A row for every world, with its probability last."""
    for variable in description.variables:
        _check_readable(path, variable)
    taken = {name_key(name) for name in description.variables.names}
    weight = "probability"
    while weight in taken:
        weight = f"p({weight})"
    write_batches(_worlds(description, weight), path)


def _check_readable(path: FilePath, variable: Variable) -> None:
    """Refuse what the reader would tidy into something else."""
    texts = [str(state) for state in variable.states]
    read = states_of(pl.Series(texts))
    changed = [
        text for text in [variable.name, *texts] if not text or bare(text) != text or "\0" in text
    ]
    if changed or len(read) < len(texts):
        cause = f"{changed[0]!r} would not read back" if changed else "two states would read as one"
        raise FileFormatError(
            f"Cannot save {path}: in the variable {variable.name!r}, {cause}. Save as .json."
        )


def _worlds(joint: JointDescription, weight: str) -> Iterator[pl.DataFrame]:
    probabilities = joint.table.reshape(-1)
    columns = [pl.Series(_of_one_type(variable)) for variable in joint.variables]
    for start in range(0, len(probabilities), _WORLDS_AT_ONCE):
        part = probabilities[start : start + _WORLDS_AT_ONCE]
        positions = np.unravel_index(np.arange(start, start + len(part)), joint.table.shape)
        states = [column.gather(at) for column, at in zip(columns, positions, strict=True)]
        yield pl.DataFrame(
            [*states, pl.Series(part)], [*joint.variables.names, weight], orient="col"
        )


def _of_one_type(variable: Variable) -> list[object]:
    kinds = set(map(type, variable.states))
    small = all(abs(state) < 2**53 for state in variable.states if isinstance(state, int))
    return list(variable.states if len(kinds) == 1 and small else map(str, variable.states))
