"""Every kind of question refuses to guess a decision, and answers what does not depend on one."""

import math

import polars as pl
import pytest

import likely as lk

NET = lk.example("wildcatter")
BOTH = {"Test": "yes", "Drill": "no"}


@pytest.mark.parametrize(
    "ask",
    [
        lambda: NET.p("Result = open"),
        lambda: NET.p("Test"),
        lambda: NET.p("Test, Oil = dry"),
        lambda: NET.p({"Test": "yes", "Result": "open"}),
        lambda: NET.p("Oil = dry or Result = open"),
        lambda: NET.p("Oil = dry", {"Result": "open"}),
        lambda: NET.p("Oil = dry", lk.likelihood("Result", dict.fromkeys(NET.states("Result"), 1))),
        lambda: NET.p("Oil = dry", lk.jeffrey("Test", {"yes": 0.5, "no": 0.5})),
        lambda: NET.log_p("Result = open | Drill"),
        lambda: NET.log_partition({"Result": "open"}),
        lambda: NET.dist("Oil", "Result"),
        lambda: NET.expect("count(Result = open, Oil = dry)"),
        lambda: NET.independent("Oil", "Result"),
        lambda: NET.given("Result = open").dist("Oil"),
        lambda: NET.explain("Oil = dry | Result = open"),
        lambda: NET.sensitivity("Result = open"),
        lambda: NET.impacts("Oil = dry | Result = open"),
        lambda: NET.mutual_information("Oil", "Result"),
        lambda: NET.average_effect("Result = open", "Oil = dry", "Oil = wet"),
        lambda: NET.counterfactual("Result = open", do="Oil = dry"),
        NET.entropy,
        NET.marginals,
        NET.most_likely,
        NET.joint,
        lambda: NET.most_likely("Result"),
        lambda: NET.sample(5),
        lambda: NET.sample(5, {"Drill": "no"}),
        lambda: NET.estimate("Result = open"),
        lambda: NET.estimate("Test, Oil = dry"),
        lambda: NET.predict(pl.DataFrame({"Result": ["open"]}), "Oil"),
        lambda: NET.predict(pl.DataFrame({"Test": ["yes", None], "Result": ["open"] * 2}), "Oil"),
        lambda: NET.predict(pl.DataFrame({"Oil": ["dry"], "Result": ["open"]}), "Oil",
                            observe_targets=True, log_probability=True),
    ],
)  # fmt: skip
def test_an_answer_that_depends_on_an_unmade_decision(ask):
    with pytest.raises(lk.QueryError, match=r"depends on the decisions? Test.* not been made"):
        ask()


def test_a_decision_has_no_table():
    with pytest.raises(lk.QueryError, match="Test is a decision"):
        NET.table("Test")


def test_answers_that_need_no_decision():
    assert NET.p("Oil = dry") == NET.p("Oil = dry | Drill") == pytest.approx(0.5)
    assert NET.most_likely("Oil").probability == pytest.approx(0.5)
    assert NET.estimate("Oil = dry", seed=1).value == pytest.approx(0.5, abs=0.02)
    net = lk.Network(
        {
            "mood": 0.3,
            "go": lk.decision([True, False], knows="mood"),
            "wet": lk.cpt("go", {True: 0.5, False: 0.1}),
            "cold": lk.cpt("wet", {True: 0.4, False: 0.2}),
        }
    )
    assert net.p("cold | wet") == net.given("wet").p("cold") == pytest.approx(0.4)
    assert net.most_likely("cold", given="wet").probability == pytest.approx(0.6)
    with pytest.raises(lk.QueryError, match="the decision go"):
        net.p("mood | wet")  # The policy links them.


def test_a_decision_that_is_given_is_an_act_and_tells_nothing():
    assert NET.p("Result = open | Test, Drill") == pytest.approx(0.35)
    assert NET.p("Oil = dry, Result = open", {"Test": "yes"}) == pytest.approx(0.15)
    assert NET.given("Result = open").p("Oil = dry | Test") == pytest.approx(3 / 7)
    assert NET.log_partition({**BOTH, "Result": "open"}) == pytest.approx(math.log(0.35))
    assert NET.marginals(BOTH)["Result"]["open"] == pytest.approx(0.35)
    assert NET.most_likely(given=BOTH).probability == pytest.approx(0.3)
    assert set(NET.sample(50, BOTH, seed=0)["Test"]) == {"yes"}
    assert NET.estimate("Result = open | Test", seed=1).value == pytest.approx(0.35, abs=0.02)
    rows = pl.DataFrame({"Test": ["yes", "no", None], "Result": ["open", "none", None]})
    found = NET.predict(rows, "Oil", log_probability=True)
    assert found["Oil=dry"].to_list() == pytest.approx([3 / 7, 0.5, 0.5])
    assert NET.predict(rows.clear(), "Oil").height == 0
    assert found["log_probability"].to_list() == pytest.approx([math.log(0.35), 0, 0])


def test_an_intervention_makes_a_decision_and_keeps_utilities_and_memories():
    assert NET.p("Result = open | do(Test = yes)") == pytest.approx(0.35)
    net = lk.Network(
        {
            "x": 0.5,
            "first": lk.decision([0, 1], knows="x"),
            "y": lk.cpt("first", {0: 0.5, 1: 0.5}),
            "guess": lk.decision([True, False], knows="y"),
            "right": lk.utility(["x", "guess"], [[1, 0], [0, 1]]),
        }
    )
    for action in ("first = 1", "y"):
        for solution in (net.do(action).solve(), net.solve(f"do({action})")):
            assert solution.expected_utility == pytest.approx(1)
            assert solution.network.decisions == ()


def test_a_model_with_evidence_solves():
    known = lk.example("umbrella").given("Forecast = rainy")
    assert known.solve().expected_utility == pytest.approx(56)
    assert known.value_of_information("Weather") == pytest.approx(22.4)


def test_an_intervention_on_a_decision_goes_with_evidence():
    solution = lk.example("wildcatter").solve("do(Test = no), Oil = wet")
    assert (solution.made, solution.expected_utility) == ({"Test": "no"}, pytest.approx(50))
