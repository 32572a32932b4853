"""Faults that users of other tools have met. Each stands for a kind."""

import math
import random

import polars as pl
import pytest
from pytest import approx  # noqa: PT013
from small_networks import chain, diamond, integers, star, star_evidence, with_zero, yes_no

import likely as lk


def six_places(expected):
    return approx(expected, abs=1e-6)


def test_state_order_differs_between_tables():
    rows = {"y": {"y": 0.7, "n": 0.3}, "n": {"n": 0.8, "y": 0.2}}
    assert lk.Network({"b": lk.cpt("a", rows), "a": {"n": 0.7, "y": 0.3}}).p("b") == approx(0.35)


@pytest.mark.parametrize(
    ("ask", "conflict"),
    [
        (lambda: with_zero().p("t | r = n, s = y"), ("r = n", "s = y")),
        (lambda: with_zero().p("r", {"t": "y", "r": "n", "s": "y"}), ("r = n", "s = y")),
        (lambda: with_zero((0, 0.8)).p("s | r = n, t = y"), ("r = n", "t = y")),
        (lambda: with_zero((0, 0.8)).most_likely(given="r = n, t = y"), ("r = n", "t = y")),
        (lambda: with_zero().sample(3, "s and not r"), ("s", "not r")),
        (lambda: with_zero().sample(0, "s and not r"), ("s", "not r")),
        (lambda: with_zero().given("s").given({"r": "n"}), ("s", "r = n")),
        (lambda: with_zero().expect("2 | t, not t"), ("t", "not t")),
        (lambda: with_zero().p("t | r xor r"), ("r xor r",)),
        (lambda: with_zero().p("t | false"), ("false",)),
        (lambda: with_zero().marginals({"t": set()}), ("t in ()",)),
    ],
)
def test_impossible_evidence_names_the_conflict(ask, conflict):
    with pytest.raises(lk.ImpossibleEvidence) as raised:
        ask()
    assert raised.value.findings == conflict
    assert all(finding in str(raised.value) for finding in conflict)


@pytest.mark.parametrize("n", [70, 1000, 1040, 1200, 2000])
def test_many_observations_do_not_underflow(n):
    assert star(n).p("h", star_evidence(n)) == approx(27 / 55, rel=1e-11)


def test_the_probability_of_many_observations():
    network, evidence = star(2000), star_evidence(2000)
    assert network.log_p(evidence) / math.log(10) == approx(-619.83, abs=0.005)
    assert network.log_partition(evidence) == approx(network.log_p(evidence))
    assert network.p(evidence) > 0


@pytest.mark.parametrize("shuffled", [False, True])
def test_findings_that_favour_one_state_and_then_the_other(shuffled):
    network = star(4000, (0.1, 0.9))
    states = ["y"] * 2000 + ["n"] * 2000
    if shuffled:
        random.Random(1).shuffle(states)
    evidence = {f"o{i}": state for i, state in enumerate(states)}
    assert network.p("h", evidence) == approx(0.3, rel=1e-10)
    assert network.marginals(evidence)["h"]["y"] == approx(0.3, rel=1e-10)
    assert network.most_likely(given=evidence).assignment == {"h": "n"}
    assert network.predict([evidence], "h")["h=y"][0] == approx(0.3, rel=1e-10)
    assert (network.sample(2000, evidence, seed=0)["h"] == "y").mean() == approx(0.3, abs=0.05)


def test_a_posterior_too_small_for_a_float_is_not_zero():
    network, evidence = star(1000, (0.1, 0.9)), {f"o{i}": "y" for i in range(1000)}
    assert network.log_p("not h", evidence) == approx(math.log(7 / 3) - 1000 * math.log(9))
    assert 0 < network.p("not h", evidence) < 1e-320
    assert network.given(evidence).p("o0 | not h") == 1


def test_likelihoods_of_any_range():
    push, pull = (lk.likelihood("a", {"y": y, "n": n}) for y, n in [(1e-200, 1), (1e300, 1e100)])
    assert diamond().given([push] * 5).p("a", [pull] * 5) == approx(0.3, rel=1e-10)
    assert diamond().given([push] * 5).log_p("a") == approx(math.log(3 / 7) - 1000 * math.log(10))
    assert diamond().given([push] * 5).p("b | a") == approx(0.7)


def test_a_small_probability_is_never_one_minus_a_large_one():
    network = lk.Network({"a": 1e-18, "b": 3e-18, "sure": 0.999999999999})
    assert network.p("a or b") == approx(4e-18, rel=1e-12, abs=0)
    assert network.log_p("not a") == approx(-1e-18, rel=1e-12, abs=0)
    assert network.p("not sure") == approx(1e-12, rel=1e-12, abs=0)


@pytest.mark.parametrize("n", [41, 70])
def test_many_marginals_need_no_joint_table(n):
    found = chain(n).marginals({"x0": "y"})
    assert [found[f"x{k}"]["y"] for k in range(n)] == approx(
        [1 / 3 + 2 / 3 * 0.7**k for k in range(n)]
    )


@pytest.mark.parametrize("ending", ["json", "bif", "net", "xmlbif"])
def test_a_number_is_a_label_and_never_a_position(tmp_path, ending):
    integers().save(tmp_path / f"model.{ending}")
    for network in (integers(), lk.load(tmp_path / f"model.{ending}")):
        for evidence in ("g = 1", "g = '1'", {"g": 1}, {"g": "1"}, {"g": 1.0}, lk.var("g") == 1):
            assert network.p("k", evidence) == approx(0.1)
        with pytest.raises(lk.QueryError, match="g has no state 0"):
            network.p("k", {"g": 0})


def test_an_unseen_state_at_prediction():
    rows = pl.DataFrame({"g": [1, 0]})
    with pytest.raises(lk.QueryError, match=r"Row 1.*column g.*no state 0.*1, 2, 3"):
        integers().predict(rows, "k")
    assert integers().predict(rows, "k", unknown="blank")["k=y"].to_list() == approx([0.1, 0.57])


def test_blank_cells_at_prediction():
    rows = pl.DataFrame({"b": ["y", None, "n", None], "d": ["y", "y", None, None]})
    expected = [0.490909, 0.271006, 0.138462, 0.3]
    assert diamond().predict(rows, "a")["a=y"].to_list() == six_places(expected)


def test_the_probability_of_a_partial_row():
    assert diamond().p({"d": "y"}) == approx(0.38025)
    assert chain(41).p("x40") == approx(0.33333331, abs=1e-8)
    found = diamond().predict({"d": ["y", None]}, "a", log_probability=True)
    assert found["log_probability"].exp().to_list() == approx([0.38025, 1])


def test_spaces_commas_and_accents_in_names(tmp_path):
    states = {"very low": 0.2, "10,5": 0.3, "été": 0.5}
    rows = dict(zip(states, [0.1, 0.5, 0.8], strict=True))
    lk.Network({"air temp": states, "k": lk.cpt("air temp", rows)}).save(tmp_path / "odd.bif")
    network = lk.load(tmp_path / "odd.bif")
    assert network.states("air temp") == tuple(states)
    assert network.p("k") == approx(0.57)
    assert network.p("k | `air temp` in ('10,5', été)") == approx(0.55 / 0.8)


def test_a_query_changes_nothing():
    network = diamond()
    for _ in range(5):
        assert network.p("a", lk.likelihood("d", {"n": 0.2, "y": 0.8})) == six_places(0.284550)
        assert network.p("a") == approx(0.3)
        with pytest.raises(lk.ImpossibleEvidence):
            network.p("d | a, not a")
        assert network.p("d") == approx(0.38025)


def test_soft_evidence():
    report, network = lk.likelihood("b", {"n": 0.2, "y": 0.8}), diamond()
    assert network.p("b", report) == six_places(0.682927)
    assert network.marginals(report)["a"]["y"] == six_places(0.453659)
    assert network.p("b", [report, report]) == approx(0.896)
    revised = lk.jeffrey("b", {"n": 0.2, "y": 0.8})
    assert network.p("b", revised) == approx(0.8)
    assert network.given(revised).p("a") == six_places(0.507692)
    assert network.p("b | d", revised) == approx(0.8)
    assert network.p("a and b", revised) == approx(0.8 * network.p("a | b"))


def test_several_revisions_all_hold():
    revisions = [lk.jeffrey("b", {"n": 0.2, "y": 0.8}), lk.jeffrey("d", {"n": 0.9, "y": 0.1})]
    found = diamond().marginals(revisions)
    assert (found["b"]["y"], found["d"]["y"]) == approx((0.8, 0.1), rel=1e-10)
    with pytest.raises(lk.ImpossibleEvidence, match="ruled out"):
        with_zero().p("t", [lk.jeffrey("s", {"y": 0.5, "n": 0.5}), "not r"])
    with pytest.raises(lk.ImpossibleEvidence, match="meets all"):
        with_zero().p(
            "t", [lk.jeffrey("s", {"y": 0.9, "n": 0.1}), lk.jeffrey("r", {"y": 0.1, "n": 0.9})]
        )


def test_the_best_explanation_is_not_the_best_marginal():
    network = yes_no(p=0.55, q=("p", [0.1, 0.55]))
    alone, both = network.most_likely("p"), network.most_likely()
    assert (alone.assignment, alone.probability) == ({"p": "y"}, approx(0.55))
    assert (both.assignment, both.probability) == ({"p": "n", "q": "n"}, approx(0.405))
    assert set(chain(41).most_likely().assignment.values()) == {"n"}


def test_predicting_many_columns_builds_no_joint():
    found = star(40).predict({"h": ["y"]})
    assert [found[f"o{i}=y"][0] for i in range(40)] == approx([0.6] * 40)
    assert star(40).most_likely(given="h").assignment == {f"o{i}": "y" for i in range(40)}


@pytest.mark.parametrize("row", [(-0.2, 1.2), (math.nan, 0.5), (math.inf, 0.5)])
def test_invalid_numbers_are_refused(row):
    with pytest.raises(lk.ModelError, match="of b for a = n"):
        lk.Network({"a": {"n": 0.7, "y": 0.3}, "b": lk.cpt("a", {"n": row, "y": (0.3, 0.7)}, "ny")})


@pytest.mark.parametrize("n", [40, 1000])
def test_noisy_or_with_many_parents(n):
    causes = {f"c{i}": 0.1 for i in range(n)}
    network = lk.Network({**causes, "effect": lk.noisy_or(dict.fromkeys(causes, 0.3))})
    assert network.p("effect") == approx(1 - 0.97**n)
    assert network.p("c7 | effect") == approx(0.1 * (1 - 0.7 * 0.97 ** (n - 1)) / (1 - 0.97**n))
    best = network.most_likely(given="not effect")
    assert best.log_probability == approx(n * math.log(0.9 / 0.97))


def test_a_long_chain():
    assert chain(20_000).p("x19999") == approx(1 / 3)
