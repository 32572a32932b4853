import json
import pickle

import numpy as np
import polars as pl
import pytest
from command_line import run
from model_files import SAMPLES

import likely as lk
from likely import between

NET = lk.example("screening")
JOINT = lk.Joint(
    ["Ill", "Positive"],
    {
        (True, True): between(0.1, 0.3),
        (True, False): 0.1,
        (False, True): between(0, 0.2),
        (False, False): between(0.5, 0.7),
    },
)
NOISY = lk.Network({"Ill": 0.3, "Positive": lk.noisy_or({"Ill": between(0.7, 0.9)}, 0.1)})


def ends(bounds):
    assert bounds.exact
    return pytest.approx(tuple(bounds), rel=1e-10, abs=0)


def test_the_textbook_case():
    assert ends(NET.bounds("Positive")) == (0.22, 0.48)
    assert ends(NET.bounds("Ill | Positive")) == (7 / 15, 6 / 7)
    assert ends(NET.given("Positive").bounds(lk.var("Ill"))) == (7 / 15, 6 / 7)
    assert ends(JOINT.given("Positive").bounds("Ill")) == (1 / 3, 1)


@pytest.mark.parametrize("name", ["asia", "dentist", "umbrella"])
def test_a_precise_model_gives_a_point(name):
    model = lk.example(name)
    event = {model.variables[0]: model.states(model.variables[0])[0]}
    assert ends(model.bounds(event)) == (model.p(event),) * 2


def test_members_that_rule_the_evidence_out_do_not_count():
    net = lk.Network({"a": 0.5, "b": lk.cpt("a", {True: between(0, 0.4), False: 0})})
    assert net.bounds("b").lower == 0
    assert ends(net.bounds("a | b")) == (1, 1)
    with pytest.raises(lk.ImpossibleEvidence, match="conflict"):
        net.bounds("a | b, not a")


def test_a_range_that_the_others_close_allows_nothing():
    net = lk.Network({"x": {"a": 0.1, "b": 0.2, "c": 0.7, "d": between(0, 0.5)}})
    with pytest.raises(lk.ImpossibleEvidence):
        net.given("x = d")


@pytest.mark.parametrize("tiny", [1e-9, 1e-30])
def test_small_ranges_keep_their_digits(tiny):
    net = lk.Network({"a": between(tiny, 3 * tiny), "b": lk.cpt("a", {True: 1, False: tiny})})
    assert ends(net.bounds("a")) == (tiny, 3 * tiny)
    assert tuple(net.bounds("a | b")) == pytest.approx((1 / 2, 3 / 4))


def test_a_thousand_findings_for_and_against():
    signs = {f"s{i}": lk.cpt("a", {True: 0.9, False: 0.1}) for i in range(1000)}
    net = lk.Network({"a": between(0.2, 0.4), **signs})
    found = net.bounds("a", {f"s{i}": i < 500 for i in range(1000)})
    assert tuple(found) == pytest.approx((0.2, 0.4))


def test_interventions():
    assert ends(NET.bounds("Positive | do(Ill)")) == (0.7, 0.9)
    assert ends(NET.bounds("Ill", "do(Positive)")) == (0.2, 0.4)
    assert ends(NOISY.given("do(Positive)").bounds("Ill")) == (0.3, 0.3)
    assert ends(NOISY.bounds("Positive | do(Ill)")) == (0.73, 0.91)
    assert NOISY.do({"Positive": True}).p("Ill") == pytest.approx(0.3)
    vague = lk.example("librarian").do({"Librarian": {True: between(0, 1), False: between(0, 1)}})
    assert ends(vague.bounds("Fits")) == (0.1, 0.4)


def test_an_open_decision_is_refused():
    rows = {"go": between(0.1, 0.2), "stay": 0.5}
    net = lk.Network({"d": lk.decision(["go", "stay"]), "y": lk.cpt("d", rows)})
    assert ends(net.bounds("y | d = go")) == (0.1, 0.2)
    with pytest.raises(lk.QueryError, match="has not been made"):
        net.bounds("y")


ON_ALL = {
    "p": lambda m: m.p("Ill"),
    "log_p": lambda m: m.log_p("Ill"),
    "dist": lambda m: m.dist("Ill"),
    "ask": lambda m: m.ask("Ill"),
    "marginals": lambda m: m.marginals(),
    "log_partition": lambda m: m.log_partition(),
    "expect": lambda m: m.expect("count(Ill)"),
    "most_likely": lambda m: m.most_likely(),
    "independent": lambda m: m.independent("Ill", "Positive"),
    "predict": lambda m: m.predict(pl.DataFrame({"Positive": [True]}), "Ill"),
    "sample": lambda m: m.sample(3),
    "estimate": lambda m: m.estimate("Ill"),
    "cost": lambda m: m.cost(),
    "explain": lambda m: m.explain("Ill"),
    "impacts": lambda m: m.impacts("Ill", "Positive"),
    "next_observations": lambda m: m.next_observations("Ill"),
    "mutual_information": lambda m: m.mutual_information("Ill", "Positive"),
    "entropy": lambda m: m.entropy(),
    "kl_divergence": lambda m: NOISY.do("Positive").kl_divergence(m),
    "jeffrey": lambda m: m.bounds("Ill", lk.jeffrey("Positive", {True: 0.5, False: 0.5})),
}
DIAGRAM = lk.Network(
    {"x": between(0.1, 0.2), "d": lk.decision([0, 1]), "u": lk.utility(["x", "d"], np.eye(2))}
)
OTHERS = {
    "p under do": lambda: NET.p("Positive | do(Ill)"),
    "sensitivity": lambda: NET.sensitivity("Ill"),
    "average_effect": lambda: NET.average_effect("Positive", "Ill"),
    "counterfactual": lambda: NET.counterfactual("Positive", "Ill"),
    "joint": NET.joint,
    "table": lambda: NET.table("Ill"),
    "solve": DIAGRAM.solve,
    "value_of_information": lambda: DIAGRAM.value_of_information("x"),
    "to_numpy": JOINT.to_numpy,
    "worlds": JOINT.worlds,
    "factor": JOINT.factor,
    "marginal": lambda: JOINT.marginal("Ill"),
    "product": lambda: lk.coins() * JOINT,
}


@pytest.mark.parametrize("name", [*ON_ALL, *OTHERS])
def test_other_questions_point_to_bounds(name):
    for model in (NET, NOISY, JOINT, NET.given("Positive")):
        with pytest.raises(lk.QueryError, match="`bounds`"):
            ON_ALL[name](model) if name in ON_ALL else OTHERS[name]()


def test_the_graph_answers_as_ever():
    assert NET.has_ranges
    assert NET.arcs == (("Ill", "Positive"),)
    assert not NET.d_separated("Ill", "Positive")
    assert NET.back_door_sets("Ill", "Positive") == [()]
    assert (NET.free_parameters, NOISY.free_parameters, JOINT.free_parameters) == (3, 3, 3)
    assert NET.ranges("Positive")[True] == {True: between(0.7, 0.9), False: between(0.1, 0.3)}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: between(0.4, 0.2), "is empty"),
        (lambda: between(-0.1, 0.2), "from 0 to 1"),
        (lambda: between(0, float("nan")), "from 0 to 1"),
        (lambda: between("0.1", 0.2), "not a number"),
        (
            lambda: lk.Network({"x": {"a": between(0.6, 0.7), "b": 0.5}}),
            "x .*lower ends sum to 1.1",
        ),
        (lambda: lk.Network({"x": {"a": between(0.1, 0.2), "b": 0.5}}), "upper ends sum to 0.7"),
        (lambda: lk.Network({"x": {"a": between(0.1, 0.2), "b": 1.5}}), "within 0 to 1"),
        (lambda: lk.Network({"x": lk.cpt([], [between(0, 1)], "ab")}), "shape"),
        (lambda: lk.Joint("x", {"a": between(0, 0.1), "b": 0.2}), "no distribution fits"),
        (lambda: lk.Network({"a": 0.5, "x": lk.cpt("a", {True: between(0, 1)})}), "lacks the row"),
    ],
)
def test_bad_ranges(make, message):
    with pytest.raises(lk.ModelError, match=message):
        make()


@pytest.mark.parametrize("model", [NET, NOISY, JOINT])
def test_saving(model, tmp_path):
    model.save(tmp_path / "m.json")
    for copy in (lk.load(tmp_path / "m.json"), pickle.loads(pickle.dumps(model))):
        assert copy.bounds("Ill | Positive") == model.bounds("Ill | Positive")
    for ending in ("bif", "uai", "xdsl", "csv"):
        with pytest.raises(lk.FileFormatError, match=r"cannot hold.*\.json"):
            model.save(tmp_path / f"m.{ending}", expand=True)
    assert [path.name for path in tmp_path.iterdir()] == ["m.json"]


PREAMBLE = "2\n2 2\n2\n1 0\n2 0 1\n"
CORNERS = f"V-CREDAL\n{PREAMBLE}4 .2 .8 .4 .6\n6 .7 .3 .8 .2 .9 .1\n4 .1 .9 .2 .8\n"
CONSTRAINTS = (
    f"H-CREDAL\n{PREAMBLE}4 -1 0 10 0\n2 -.2 4\n"
    "16 -1 0 0 0  1 0 0 0  0 0 -1 0  0 0 0 -1\n4 -.7 .9 -.1 -.8\n"
)


@pytest.mark.parametrize("text", [CORNERS, CONSTRAINTS])
def test_credal_files(text, tmp_path):
    (tmp_path / "m.uai").write_text(text)
    lk.load(tmp_path / "m.uai").save(tmp_path / "m.json")
    for name in ("m.uai", "m.json"):
        assert ends(lk.load(tmp_path / name).bounds({"0": 0}, {"1": 0})) == (7 / 15, 6 / 7)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CORNERS.replace("6 .7", "5 .7"), "line 8: .*multiple of 2"),
        (CORNERS.replace(".9 .1", ".9 .4"), "1 for 0 = 0, at a corner, sums to 1.3"),
        (CORNERS[:-7], "The file ends"),
        (CORNERS.replace("2 0 1", "2 1 0"), "exactly one scope"),
        (CONSTRAINTS.replace("-.2 4", "-.5 4"), "No distribution fits the constraints of 0"),
        (CONSTRAINTS.replace("16 -1 0 0", "16 -1 0 1"), "spans several"),
    ],
)
def test_bad_credal_files(text, message, tmp_path):
    (tmp_path / "m.uai").write_text(text)
    with pytest.raises(lk.FileFormatError, match=message):
        lk.load(tmp_path / "m.uai")


def test_ranges_from_data():
    data = pl.DataFrame({"a": ["x"] * 6 + ["y"] * 2, "b": ["u"] * 4 + ["v"] * 4})
    net = lk.fit({"a": [], "b": ["a"]}, data, imprecision=2)
    assert ends(net.bounds("a = x")) == (6 / 10, 8 / 10)
    assert ends(net.bounds("b = u | a = y")) == (0, 2 / 4)
    assert pickle.loads(pickle.dumps(net)).report.rows == 8
    with pytest.raises(lk.QueryError, match="true counts"):
        lk.fit({"a": [], "b": ["a"]}, data.with_columns(a=data["a"].shift()), imprecision=2)
    with pytest.raises(lk.QueryError, match="replaces `prior`"):
        lk.fit({"a": []}, data, imprecision=2, prior=1)


def test_commands(tmp_path):
    assert run("bounds", "screening", "Positive").out == "[0.22, 0.48]\n"
    printed = json.loads(run("bounds", "screening", "Ill", "-g", "Positive", "--json").out)
    assert (printed["lower"], printed["exact"]) == (pytest.approx(7 / 15), True)
    assert "with ranges" in run("info", "screening").out
    for command in (["query", "screening", "Ill"], ["marginals", "screening"]):
        assert "likely bounds" in run(*command).err
    (tmp_path / "joint.csv").write_text("Weather,probability\nsun,0.7\nrain,0.3\n")
    assert run("bounds", tmp_path / "joint.csv", "Weather = sun").out == "[0.7, 0.7]\n"


def test_version_1_keeps_its_meaning():
    net = lk.load(SAMPLES / "version-1-ranges.json")
    assert ends(net.bounds("b | a")) == (0.7, 0.91)
    assert ends(net.bounds("c = x | b")) == (0.1, 0.3)
    assert ends(lk.load(SAMPLES / "version-1-ranged-joint.json").bounds("a")) == (0.2, 0.4)
