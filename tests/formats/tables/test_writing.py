import csv
import io

import openpyxl
import polars as pl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from likely.errors import FileFormatError
from likely.formats.tables import read_table, write_batches

ENDINGS = ["csv", "tsv", "csv.gz", "xlsx", "parquet"]
RISKY = ["=1+1", "+A1", "-2+3", "@SUM(1)", "\tx", " =1", "'=a'", "=a'", "-", "'"]


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("kind", [pl.String, pl.Categorical, pl.Enum(RISKY)])
def test_text_reads_back_the_same(tmp_path, ending, kind):
    frame = pl.DataFrame({"=name": pl.Series([*RISKY, None], dtype=kind), "a;b;c": "x"})
    write_batches(frame.iter_slices(4), tmp_path / f"t.{ending}")
    read = read_table(tmp_path / f"t.{ending}")
    assert (read.columns, read.rows()) == (frame.columns, frame.rows())
    assert [path.name for path in tmp_path.iterdir()] == [f"t.{ending}"]


@given(st.lists(st.none() | st.text("'=-1a \t\n\r,\"", min_size=1, max_size=5), max_size=6))
@example(["\r", '\r"\r'])
@example(["\t\r1\t", " ", "\n"])
def test_no_cell_of_a_csv_is_a_formula(tmp_path, cells):
    frame = pl.DataFrame(
        {"a": pl.Series(cells, dtype=pl.String), "b": pl.Series(cells, dtype=pl.String)}
    )
    write_batches([frame], tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(newline="") as file:
        for cell, _ in csv.reader(file):
            assert not cell.lstrip(" ").startswith(tuple("=-\t\r")) or float(cell) < 0
    assert read_table(tmp_path / "t.csv").rows() == frame.rows()


def test_no_cell_of_a_workbook_is_a_formula(tmp_path):
    write_batches([pl.DataFrame({"=a": ["=1+1"], "b": 0.5, "c": True})], tmp_path / "t.xlsx")
    rows = openpyxl.load_workbook(tmp_path / "t.xlsx").active.iter_rows()
    assert [[cell.data_type for cell in row] for row in rows] == [list("sss"), list("snb")]


def test_blank_rows_of_one_column_survive(tmp_path):
    write_batches([pl.DataFrame({"a": [None, "x", None]})], tmp_path / "t.csv")
    assert read_table(tmp_path / "t.csv")["a"].to_list() == [None, "x", None]


def test_streams_of_text_and_of_bytes():
    text, binary = io.StringIO(), io.BytesIO()
    for stream in (text, binary):
        write_batches(pl.DataFrame({"a": ["é", "-1"], "p": [0.5, None]}).iter_slices(1), stream)
    assert text.getvalue() == binary.getvalue().decode() == "a,p\né,0.5\n-1,\n"


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_failure_midway_leaves_the_old_file(tmp_path, ending):
    def batches():
        yield pl.DataFrame({"a": [1]})
        raise KeyError

    path = tmp_path / f"t.{ending}"
    path.write_text("old")
    with pytest.raises(KeyError):
        write_batches(batches(), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("name", "cell", "message"), [("t.doc", "a", "must end in"), ("t.xlsx", "\x01", "cannot hold")]
)
def test_refusals(tmp_path, name, cell, message):
    with pytest.raises(FileFormatError, match=message):
        write_batches([pl.DataFrame({"a": [cell]})], tmp_path / name)
    assert not list(tmp_path.iterdir())
