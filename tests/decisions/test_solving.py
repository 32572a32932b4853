import itertools
import pickle

import numpy as np
import pytest
from diagrams import Worlds, expected_utility, knowledge
from model_files import SAMPLES

import likely as lk

UMBRELLA, WILDCATTER = lk.example("umbrella"), lk.example("wildcatter")


def test_the_umbrella():
    solution = UMBRELLA.solve()
    policy = solution.policies["Umbrella"]
    assert solution.expected_utility == pytest.approx(77)
    assert dict(policy) == {"sunny": "leave", "cloudy": "leave", "rainy": "take"}
    assert policy.utilities("rainy") == pytest.approx({"take": 56, "leave": 28})
    assert policy[{"forecast": "rainy", "Weather": "dry"}] == "take"
    assert policy.to_polars().row(2) == ("rainy", "take", pytest.approx(56), pytest.approx(28))
    assert solution.network.p("Umbrella = take") == pytest.approx(0.25)
    assert solution.network.decisions == solution.network.utilities == ()


def test_the_wildcatter():
    test, drill = WILDCATTER.solve().policies.values()
    assert test.utilities() == pytest.approx({"yes": 22.5, "no": 20})
    assert test.to_polars().columns == ["Test", "Test=yes", "Test=no"]
    assert (drill.observes, drill.affects) == (("Test", "Result"), ("Profit",))
    assert [key for key, option in drill.items() if option == "no"] == [("yes", "diffuse")]


def test_an_impossible_information_state():
    solution = lk.load(SAMPLES / "pump.net").solve()
    assert solution.expected_utility == pytest.approx(-11.8)
    assert solution.policies["Test"].choose() == "yes"
    fix = solution.policies["Fix"]
    assert dict(fix) == {("yes", "yes"): "yes", ("yes", "no"): "no", ("no", "no"): "no"}
    with pytest.raises(lk.QueryError, match="Test = no, Signal = yes never occurs"):
        fix["no", "yes"]


def test_a_state_that_a_later_stage_finds_impossible_is_left_out():
    net = lk.Network(
        {
            "h": 0.5,
            "x": lk.cpt("h", [[0.5, 0.5, 0], [0.25, 0.75, 0]], "abc"),
            "first": lk.decision([0, 1], knows="x"),
            "y": lk.cpt("first", {0: 0.5, 1: 0.25}),
            "second": lk.decision([0, 1], knows="y"),
            "u": lk.utility(["h", "y", "second"], np.arange(8).reshape(2, 2, 2) ** 2),
        }
    )
    assert list(net.solve().policies["first"]) == ["a", "b"]


def test_ties_take_the_first_option_despite_rounding():
    net = lk.Network(
        {
            "d": lk.decision(["sure", "sum", "worse"]),
            "a": lk.utility("d", [0.3, 0.1, 0.29999999]),
            "b": lk.utility("d", [0, 0.2, 0]),
        }
    )
    policy = net.solve().policies["d"]
    assert (policy.choose(), policy.ties()) == ("sure", ("sure", "sum"))
    assert "sure or sum  0.3      0.3     0.29999999" in repr(policy)


def test_a_vast_penalty_and_a_rare_situation_cost_no_digits():
    rare = {f"r{i}": lk.cpt("x", {True: 1e-120, False: 3e-120}) for i in range(3)}
    net = lk.Network(
        {
            "x": 0.5,
            **rare,
            "d": lk.decision(["never", "a", "b"], knows=rare),
            "u": lk.utility(["d", "x"], [[-1e90, 0], [28e-9, 0], [0, 1e-9]]),
        }
    )
    values = net.solve().policies["d"].utilities((True, True, True))
    assert values == pytest.approx({"never": -1e90 / 28, "a": 1e-9, "b": 27e-9 / 28}, 1e-11, 0)


def test_evidence_of_every_kind():
    assert UMBRELLA.solve("Forecast = rainy").policies["Umbrella"].choose() == "take"
    assert UMBRELLA.solve("Forecast != sunny").expected_utility == pytest.approx(28 / 0.465)
    assert UMBRELLA.solve("Weather = rain or Forecast = rainy").expected_utility == pytest.approx(
        (0.3 * 70 + 0.07 * 20) / 0.37
    )
    dry = (
        lk.likelihood("Weather", {"dry": 3, "rain": 7}),
        lk.jeffrey("Weather", {"dry": 0.5, "rain": 0.5}),
    )
    for evidence in dry:
        assert UMBRELLA.solve(evidence).expected_utility == pytest.approx(35 + 10.75 + 22)
    solution = WILDCATTER.solve("Test = yes, Result = open")
    assert (solution.made, list(solution.policies)) == ({"Test": "yes"}, ["Drill"])
    assert solution.expected_utility == pytest.approx(230 / 7 - 10)


@pytest.mark.parametrize(
    ("evidence", "error", "cause"),
    [
        ("Result = open", lk.QueryError, 'the decision Test, which .* such as "Test = yes"'),
        ("Test or Oil = dry", lk.QueryError, "the decision Test"),
        ("Test = no, Result = open", lk.ImpossibleEvidence, "`Test = no`, `Result = open`"),
    ],
)
def test_bad_evidence(evidence, error, cause):
    with pytest.raises(error, match=cause):
        WILDCATTER.solve(evidence)


def test_solving_needs_a_utility_but_no_decision():
    with pytest.raises(lk.QueryError, match="no utility"):
        lk.Network({"d": lk.decision([0, 1])}).solve()
    solution = lk.Network({"a": 0.25, "u": lk.utility("a", {True: -8, False: 4})}).solve()
    assert (solution.expected_utility, solution.policies) == (pytest.approx(1), {})


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ({"d": lk.decision("go")}, "options of d must be a list"),
        ({"d": lk.decision([])}, "d has no states"),
        ({"d": lk.decision([1, 2], knows="b")}, "parent 'b', which is not defined"),
        ({"d": lk.decision([1, 2], knows="u"), "u": lk.utility("a", [0, 1])}, "is a utility"),
        ({"u": lk.utility("a", {True: 1})}, "utility u lacks the row for a = False"),
        ({"u": lk.utility("a", {True: 1, False: "low"})}, "'low', which is not a number"),
        ({"u": lk.utility("a", [1, -np.inf])}, "utility u for a = False is -inf"),
        ({"u": lk.utility("a", [1, 2, 3])}, r"has shape \(3,\)"),
        ({"u": lk.utility("a", [1, 2], weight=np.nan)}, "weight of u is nan"),
    ],
)
def test_bad_models(nodes, cause):
    with pytest.raises(lk.ModelError, match=cause):
        lk.Network({"a": 0.5, **nodes})


def test_models_and_solutions_pickle():
    solution = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(WILDCATTER)).solve()))
    assert solution.network.p("Drill") == pytest.approx(0.59)


def test_value_of_information():
    value = UMBRELLA.value_of_information
    assert value("Weather", "Umbrella") == value("Weather") == pytest.approx(14)
    assert value("Weather", reliability=1) == pytest.approx(14)
    assert value("Weather", reliability=0.5) == value("Forecast") == 0
    assert value("Weather", given="Forecast = rainy") == pytest.approx(0.28 * 80)
    rows = {"dry": {"up": 0.9, "down": 0.1}, "rain": {"up": 0.2, "down": 0.8}}
    chances = np.array([[0.7, 0.2, 0.1], [0.15, 0.25, 0.6]])[:, :, None] * [
        [[0.63, 0.07]],
        [[0.06, 0.24]],
    ]
    best = np.maximum(20 * chances[0] + 70 * chances[1], 100 * chances[0]).sum()
    assert value("Weather", reliability=rows) == pytest.approx(best - 77)
    assert WILDCATTER.value_of_information(["Oil", "Result"], "Drill") == pytest.approx(32.5)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (["Result"], {}, "Result cannot be known before Test .* Name a later decision"),
        (["Oil", "Result"], {}, "Result is not a decision. The decisions are Test, Drill"),
        (["Oyl"], {}, "Did you mean 'Oil'"),
        (["Oil"], {"reliability": 90}, "from 0 to 1"),
        (["Oil"], {"reliability": {"dry": 0.1}}, "lacks the row for Oil = wet"),
    ],
)
def test_bad_questions_about_information(arguments, options, cause):
    with pytest.raises(lk.QueryError, match=cause):
        WILDCATTER.value_of_information(*arguments, **options)


def stages(count, *, hidden):
    """A machine that is mended or not at each stage, and is seen directly or through a sensor."""
    rng = np.random.default_rng(count)
    moves, rewards = rng.dirichlet([1] * 2, (2, 2)), rng.normal(size=(2, 2))
    nodes = {"s0": 0.5}
    for t in range(count):
        if hidden:
            nodes[f"o{t}"] = lk.cpt(f"s{t}", {True: 0.8, False: 0.3})
        nodes[f"d{t}"] = lk.decision([0, 1], knows=f"{'o' if hidden else 's'}{t}")
        nodes[f"u{t}"] = lk.utility([f"s{t}", f"d{t}"], rewards)
        nodes[f"s{t + 1}"] = lk.cpt([f"s{t}", f"d{t}"], moves, [True, False])
    return lk.Network(nodes), moves, rewards


def test_a_long_sequence_matches_value_iteration():
    net, moves, rewards = stages(1200, hidden=False)
    values = np.zeros(2)
    for _ in range(1200):
        values = (rewards + moves @ values).max(axis=1)
    solution = net.solve()
    assert solution.expected_utility == pytest.approx(values.mean(), rel=1e-11)
    assert solution.policies["d700"].observes == ("s700",)
    assert repr(solution).endswith("... and 1,188 more decisions")


def test_a_history_too_long_to_hold_is_refused_and_can_be_forgotten():
    net, *_ = stages(30, hidden=True)
    with pytest.raises(lk.TooLarge, match=r"d29 depends on 59 observations.*recall=False"):
        net.solve()
    solution = net.solve(recall=False)
    assert not solution.exact
    assert "a local optimum" in repr(solution)
    assert solution.expected_utility == pytest.approx(expected_utility(net, solution.network))
    with pytest.raises(lk.TooLarge, match="only a local optimum"):
        net.value_of_information("s0", recall=False)


def test_limited_memory_is_solved_exactly_where_feasible():
    net, *_ = stages(4, hidden=True)
    solution = net.solve(recall=False)
    assert solution.exact
    assert solution.expected_utility == pytest.approx(Worlds(net).best(knowledge(net, False)))
    assert solution.expected_utility <= net.solve().expected_utility + 1e-12


def test_unordered_decisions_leave_a_local_optimum():
    """Against a random partner each hunts the hare, and then neither gains by changing alone."""
    nodes = {name: lk.decision(["stag", "hare"]) for name in "ab"}

    for table in (
        [[5, -1e12], [-1e12, 4.999]],
        [[5, -9], [-9, 4]],
        [[5, -9], [3, 4]],
        [[5, 3], [-9, 4]],
    ):
        net = lk.Network({**nodes, "u": lk.utility(["a", "b"], table)})
        assert (net.solve().expected_utility, net.solve().exact) == (pytest.approx(5), True)
    with lk.limits(work=1000):
        assert (net.solve().expected_utility, net.solve().exact) == (pytest.approx(4), False)


def test_many_unordered_decisions_in_a_row():
    tables = np.random.default_rng(0).normal(size=(59, 3, 3))
    names = [f"d{i}" for i in range(60)]
    nodes = {name: lk.decision([0, 1, 2]) for name in names}
    for pair, table in zip(itertools.pairwise(names), tables, strict=True):
        nodes[f"u{pair[0]}"] = lk.utility(pair, table)
    best = np.zeros(3)
    for table in tables:
        best = (best[:, None] + table).max(axis=0)
    solution = lk.Network(nodes).solve()
    assert (solution.expected_utility, solution.exact) == (pytest.approx(best.max()), True)


def test_noisy_and_formula_nodes_and_many_utilities():
    causes = {f"c{i}": 0.1 for i in range(30)}
    net = lk.Network(
        {
            **causes,
            "risk": lk.decision([True, False]),
            "harm": lk.noisy_or(dict.fromkeys([*causes, "risk"], 0.3)),
            "safe": lk.formula("risk and not harm"),
            "gain": lk.utility("safe", {True: 10, False: 0}),
            **{f"u{name}": lk.utility([name, "risk"], [[-1, 0], [0.1, 0]]) for name in causes},
        }
    )
    values = net.solve().policies["risk"].utilities()
    assert values == pytest.approx({True: 7 * 0.97**30 - 0.3, False: 0})


def test_fitting_keeps_decisions_and_utilities():
    fitted = lk.fit(UMBRELLA, UMBRELLA.solve().network.sample(5000, seed=1))
    assert fitted.solve().expected_utility == pytest.approx(77, abs=2)
