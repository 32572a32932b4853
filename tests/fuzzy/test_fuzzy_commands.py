import json

import pytest
from command_line import run


@pytest.mark.parametrize(
    "pairs", [["service=2", "food=1"], ["Food = 1.0, service=2"], ["service=2,", "food=1e0"]]
)
def test_pairs(pairs):
    assert run("fuzzy", "tipper", *pairs) == (0, "tip  7.01506\n", "")


def test_json():
    def printed(*words):
        return json.loads(run(*words, "--json").out)

    call = ("fuzzy", "tipper", "service=-4", "food=1", "--clamp")
    assert printed(*call)["tip"] == printed(*call, "--explain")["outputs"]["tip"]
    assert printed(*call, "--explain")["fired"][0]["strength"] == 1
    assert printed("fuzzy", "tipper", "--gaps") == []
    assert printed("info", "tipper")["outputs"][0]["terms"] == ["cheap", "average", "generous"]


def test_a_table(tmp_path):
    data, output = tmp_path / "a=b.csv", tmp_path / "tips.csv"
    data.write_text("Table;Service;Food\n=1+1;5,0;5\nb;;3\n")
    assert run("fuzzy", "tipper", data, "-o", output, "--keep", "Table", "--status").status == 0
    header, first, second = output.read_text().splitlines()
    assert (header, second) == ("Table,tip,tip status", "b,,blank input")
    assert not first.startswith("=")
    assert float(first.split(",")[1]) == pytest.approx(15)
    assert "would replace" in run("fuzzy", "tipper", data, "-o", data).err
    data.write_text("service,food\n1,2\n3,11\n")
    assert "row 3: food = 11 is outside" in run("fuzzy", "tipper", data, "-o", output).err
    assert output.read_text().startswith(header)


@pytest.mark.parametrize("ending", ["fis", "fcl", "fll", "json", "fll.gz"])
def test_convert(tmp_path, ending):
    assert run("convert", "tipper", tmp_path / f"t.{ending}").status == 0
    found = run("fuzzy", tmp_path / f"t.{ending}", "service=2", "food=1", "--samples", 101)
    assert round(float(found.out.split()[1]), 4) == 7.0169


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["query", "tipper", "service"], "tipper is a fuzzy controller"),
        (["sample", "tipper"], "likely fuzzy tipper"),
        (["fuzzy", "asia", "smoke=1"], "not a fuzzy controller"),
        (["fuzzy", "tipper"], "each of service, food"),
        (["fuzzy", "tipper", "service=2"], "food has no value"),
        (["fuzzy", "tipper", "servise=2", "food=1"], "Did you mean 'service'"),
        (["fuzzy", "tipper", "service=2,5", "food=1"], "a number such as 2.5"),
        (["fuzzy", "tipper", "service=nan", "food=1"], "must be a number"),
        (["fuzzy", "tipper", "food=2", "food=1"], "given twice"),
        (["fuzzy", "tipper", "missing.csv"], "Cannot read missing.csv"),
        (["fuzzy", "tipper", "service=2", "food=1", "--status"], "go with a table"),
    ],
)
def test_mistakes(words, message):
    finished = run(*words)
    assert finished.status in (1, 2)
    assert message in finished.err
