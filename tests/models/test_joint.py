import itertools
import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import random_formula, random_joint, random_network
from pytest import approx  # noqa: PT013

import likely as lk

seeds = st.integers(0, 2**32).map(np.random.default_rng)


def test_ways_to_build(tmp_path):
    rows = {"Job": ["farmer", "farmer", "librarian"], "Fits": [True, False, True]}
    (tmp_path / "counts.csv").write_text(
        "Job;Fits;count\nfarmer;TRUE;2\nfarmer;FALSE;5\nlibrarian;TRUE;3\n"
    )
    for joint in (
        lk.Joint(
            ["Job", "Fits"],
            dict(zip(zip(*rows.values(), strict=True), [0.2, 0.5, 0.3], strict=True)),
        ),
        lk.Joint(
            {"Job": ["farmer", "librarian"], "Fits": [True, False]},
            [[2, 5], [3, 0]],
            normalise=True,
        ),
        lk.Joint.from_frame(pl.DataFrame({**rows, "p": [0.2, 0.5, 0.3]})),
        lk.load(tmp_path / "counts.csv"),
    ):
        assert joint.p("Job = librarian | fits") == approx(0.6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["a"], {"x": 3, "y": 4}), "sums to 7"),
        ((["a", "b"], {("x", "y"): 0.5, "x": 0.5}), "one state each"),
        ((["a", "a"], {("x", "y"): 1}), "more than once"),
        ((["a"], [0.5, 0.5]), "named states"),
        (({"a": "xyz"}, [0.5, 0.5]), "shape"),
        (({"a": "xy"}, {"x": 0.5, "X": 0.5}), "twice"),
    ],
)
def test_invalid_joints(arguments, message):
    with pytest.raises(lk.ModelError, match=message):
        lk.Joint(*arguments)


def test_too_many_coins():
    with pytest.raises(lk.TooLarge):
        lk.coins(100)


def test_the_product_rule_and_bayes_rule():
    prior = lk.Joint("Job", {"librarian": 10, "farmer": 200}, normalise=True)
    fits = lk.Conditional("Fits", "Job", {"farmer": 0.1, "librarian": 0.4})
    assert (prior * fits).p("fits") == approx(24 / 210)
    assert fits.invert(prior)[True]["librarian"] == approx(1 / 6)
    assert (lk.coins(1) * lk.dice(1)).p("Coin1 = H, Die1 > 4") == approx(1 / 6)
    with pytest.raises(lk.ModelError, match="conditional"):
        prior * prior


def test_a_conditional_on_an_impossible_setting():
    table = lk.Joint(["a", "b"], {(True, True): 0.4, (True, False): 0.6}).conditional("b", on="a")
    assert "undefined" in repr(table)
    with pytest.raises(lk.ImpossibleEvidence):
        table[False]
    with pytest.raises(lk.ModelError, match="undefined"):
        lk.Joint("a", {True: 0.5, False: 0.5}) * table


@given(seeds)
def test_a_marginal_times_a_conditional_is_the_joint(rng):
    joint, worlds = random_joint(rng)
    again = joint.marginal("v2", "v0") * joint.conditional("v3", "v1", on=["v0", "v2"])
    assert again.table.to_dict() == approx(worlds.dist(["v2", "v0", "v3", "v1"]))
    text, holds = random_formula(rng, worlds.states)
    assert joint.worlds(text) == approx({tuple(w.values()): p for w, p in worlds.rows if holds(w)})


@settings(max_examples=40)
@given(seeds)
def test_factoring_gives_the_fewest_parent_settings(rng):
    joint = random_network(rng, 4, zeros=0.5)[0].joint()
    order = [str(name) for name in rng.permutation(joint.variables)]
    network = joint.factor(order)
    assert network.joint().marginal(*joint.variables).to_numpy() == approx(joint.to_numpy())

    def settings_of(names):
        return math.prod(len(joint.states(name)) for name in names)

    for at, name in enumerate(order):
        options = [some for size in range(at) for some in itertools.combinations(order[:at], size)]
        enough = [
            some
            for some in options
            if joint.independent(name, [n for n in order[:at] if n not in some], some)
        ]
        assert settings_of(network.parents(name)) == min(map(settings_of, [*enough, order[:at]]))


@pytest.mark.parametrize("ending", ["csv", "json", "bif", "xlsx"])
def test_saving(tmp_path, ending):
    lk.example("dentist").save(tmp_path / f"dentist.{ending}")
    assert lk.load(tmp_path / f"dentist.{ending}").p("cavity | toothache or catch") == approx(
        0.192 / 0.416
    )
