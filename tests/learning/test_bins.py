import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import likely as lk
from likely.formats import tables
from likely.learning.bins import equal_edges, roundest
from likely.structure.bins import labels_between
from likely.structure.variables import Variable

AGES = ["(-inf, 18)", "[18, 40.5)", "[40.5, inf)"]
NET = lk.Network(
    {
        "Age": dict(zip(AGES, [0.2, 0.3, 0.5], strict=True)),
        "ill": lk.cpt("Age", dict(zip(AGES, [0.1, 0.2, 0.6], strict=True))),
    }
)
floats = st.floats(allow_nan=False, allow_infinity=False)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("ill | Age = 18", 0.2),
        ("ill | -3 = Age", 0.1),
        ("ill | Age = 1e3", 0.6),
        ("Age >= 40.5", 0.5),
        ("18 <= Age < 40.5", 0.3),
        ("Age = '[18, 40.5)'", 0.3),
        (lk.var("Age") < 18, 0.2),
    ],
)
def test_questions_take_numbers(question, answer):
    assert NET.p(question) == pytest.approx(answer)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("Age > 30", r"part of the bin \[18, 40.5\)"),
        ("ill | Age > 18", "part of the bin"),
        ("Age <= 18", "part of the bin"),
        ("Age = 31", "after the bar"),
        ({"Age": 31}, "after the bar"),
        ({"Age": {31, 50}}, "after the bar"),
        ("ill | Age != 31", "after the bar"),
        ("Age + 1 > 19", "no value to calculate with"),
    ],
)
def test_what_bins_cannot_tell_is_refused(question, message):
    with pytest.raises(lk.QueryError, match=message):
        NET.p(question)


def test_measurements_are_not_remembered():
    assert [NET.p("ill", {"Age": age / 7}) for age in range(126)] == pytest.approx([0.1] * 126)
    assert len(NET._context.observations) <= 3


def test_other_brackets_and_gaps():
    variable = Variable("x", ("(5, 9]", "(0, 1]", "(1,3)"))
    assert [variable.find(x) for x in (0, 1, 1.5, 3, 9, float("nan"))] == [
        None,
        1,
        2,
        None,
        0,
        None,
    ]
    assert Variable("x", ("[0, 1]", "[1, 2]")).find(0.5) is None


@pytest.mark.parametrize("ending", ["json", "bif", "net", "dsc", "xmlbif", "uai"])
def test_bins_survive_saving(tmp_path, ending):
    NET.save(tmp_path / f"net.{ending}")
    assert lk.load(tmp_path / f"net.{ending}").p("ill | Age = 50") == pytest.approx(0.6)


@pytest.mark.parametrize(
    ("cells", "codes"),
    [
        ([17.9, 18.0, None, float("nan"), float("inf")], [0, 1, -1, -1, -2]),
        (["17.925", " 41 ", "NA", "[18, 40.5)", "old", None], [0, 2, -1, 1, -2, -1]),
        (["40,5", "1.250", "17"], [2, 2, 0]),
        (["1,250.5", "1,250"], [2, 2]),
        (["1,250", "20"], [-2, 1]),
    ],
)
@pytest.mark.parametrize("repeats", [1, 300])
def test_cells_find_their_bins(cells, codes, repeats):
    found = tables.encode(pl.Series("Age", cells * repeats), Variable("Age", tuple(AGES)))
    assert found.tolist() == codes * repeats


@settings(max_examples=200)
@given(st.sets(floats, min_size=1, max_size=30), st.integers(1, 8))
def test_no_bin_is_empty_and_labels_are_exact(numbers, bins):
    values = np.array(sorted(numbers))
    edges = equal_edges(values, np.ones(len(values)), bins)
    variable = Variable("x", tuple(labels_between(edges)))
    found = [variable.find(value) for value in values]
    assert found == np.searchsorted(edges, values, side="right").tolist()
    assert set(found) == set(range(min(bins, len(values))))


def test_edges_are_round():
    assert [roundest(17.3, 24.9), roundest(0.0123, 0.0131), roundest(-7.5, -7.2)] == [
        20,
        0.013,
        -7.2,
    ]


@pytest.mark.parametrize("rows", [1000, 200_000])
def test_bins_hold_equal_shares_however_the_rows_come(tmp_path, rows):
    rng = np.random.default_rng(0)
    spent = np.where(rng.random(rows) < 0.6, 0, rng.exponential(30, rows))
    data = pl.DataFrame({"time": 1.7e9 + rng.normal(size=rows), "spent": spent})
    learned = lk.learn(data)
    assert learned.dist("time").to_numpy() == pytest.approx([0.2] * 5, abs=0.02)
    assert learned.dist("spent").to_numpy() == pytest.approx([0.6] + [0.1] * 4, abs=0.03)
    data.sort("time").write_csv(tmp_path / "rows.csv")
    assert lk.learn(tmp_path / "rows.csv").marginals().to_dict() == learned.marginals().to_dict()


def test_rules_for_each_column():
    cycle = np.arange(120) % 30
    data = {
        "a": cycle,
        "b": cycle,
        "c": cycle,
        "d": cycle,
        "code": cycle % 12,
        "half": cycle % 3 / 2,
    }
    data["zip"] = [f"{number:05}" for number in cycle]
    learned = lk.learn(data, bins={"a": 2, "b": [3, 7.5], "c": None, ...: 3}, max_parents=0)
    assert learned.states("a") == ("(-inf, 15)", "[15, inf)")
    assert learned.states("b") == ("(-inf, 3)", "[3, 7.5)", "[7.5, inf)")
    assert [len(learned.states(name)) for name in ("c", "d", "code", "half", "zip")] == [
        30,
        3,
        12,
        3,
        30,
    ]


@pytest.mark.parametrize(
    ("name", "cells", "message"),
    [
        ("row", range(100, 150), "row looks like an identifier"),
        ("user_id", [number**3 for number in range(50)], "user_id looks like an identifier"),
        ("my note", [f"note {n}" for n in range(50)], "free text(?s:.*)--ignore 'my note'"),
        ("kg", [*(str(n / 3) for n in range(49)), "heavy"], "numbers but for 'heavy'"),
        ("none", [None] * 50, "none has only blanks"),
    ],
)
def test_unfit_columns_are_refused_by_name(name, cells, message):
    data = {name: list(cells), "ok": ["y", "n"] * 25}
    with pytest.raises(lk.ModelError, match=message):
        lk.learn(data)
    assert lk.learn(data, ignore=name).variables == ("ok",)


@pytest.mark.parametrize(
    ("bins", "message"),
    [(0, "from 1 to"), ({"x": [2, 1]}, "rise"), ({"y": 2}, "no variable"), ({"t": 2}, "'u'")],
)
def test_bad_rules(bins, message):
    with pytest.raises(lk.LikelyError, match=message):
        lk.learn({"x": [1, 2], "t": ["u", "v"]}, bins=bins)
