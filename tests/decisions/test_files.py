import numpy as np
import pytest
from diagrams import Worlds, expected_utility, knowledge, random_diagram
from hypothesis import given, settings
from hypothesis import strategies as st
from model_files import SAMPLES, load_edited, peer

import likely as lk

WRITTEN = [".xmlbif", ".net", ".xdsl", ".json"]
# pyAgrum warns as it imports its diagrams, and crashes if that is an error.
QUIET = pytest.mark.filterwarnings("ignore::DeprecationWarning")


@pytest.mark.parametrize("ending", [".xmlbif", ".net", ".xdsl", ".dne"])
def test_each_format_gives_the_same_diagram(ending):
    net = lk.load(SAMPLES / f"pump{ending}")
    assert (net.decisions, net.utilities) == (("Test", "Fix"), ("Fee", "Loss"))
    assert net.parents("Fix") == ("Signal",)
    assert net.solve().expected_utility == pytest.approx(-11.8)


def test_nested_weights_are_multiplied_out():
    net = lk.load(SAMPLES / "pump.xdsl")
    assert [net.utility(name).weight for name in net.utilities] == [-2, -10]


@settings(max_examples=25)
@given(st.integers(0, 10**6))
def test_saving_keeps_a_diagram(tmp_path, seed):
    net = random_diagram(seed)
    for ending in WRITTEN:
        net.save(tmp_path / f"a{ending}")
        back = lk.load(tmp_path / f"a{ending}")
        assert {d: back.parents(d) for d in back.decisions} == {
            d: net.parents(d) for d in net.decisions
        }
        for name in net.utilities:
            old, new = net.utility(name), back.utility(name)
            assert new.parents == old.parents
            assert new.weight == (old.weight if ending in (".xdsl", ".json") else 1)
            assert [v * new.weight for v in new.values.values()] == [
                v * old.weight for v in old.values.values()
            ]
        assert back.solve().expected_utility == pytest.approx(net.solve().expected_utility)


@pytest.mark.parametrize("ending", WRITTEN)
def test_a_utility_keeps_its_title(tmp_path, ending):
    lk.load(SAMPLES / "pump.net").save(tmp_path / f"a{ending}")
    assert lk.load(tmp_path / f"a{ending}").notes.variables["Loss"].title == "What it costs"


def test_dot_draws_each_kind(tmp_path):
    lk.example("umbrella").save(tmp_path / "a.dot")
    text = (tmp_path / "a.dot").read_text()
    for line in (
        '"Umbrella" [shape="box"]',
        '"Comfort" [shape="diamond"]',
        '"Weather" -> "Comfort"',
    ):
        assert line in text


@pytest.mark.parametrize("ending", [".bif", ".dsc", ".uai"])
def test_a_format_without_decisions_refuses_even_to_expand(tmp_path, ending):
    valued = lk.Network({"a": 0.5, "u": lk.utility("a", [1, 0])})
    for net, what in (
        (lk.example("umbrella"), "decision node Umbrella"),
        (valued, "utility node u"),
    ):
        with pytest.raises(
            lk.FileFormatError, match=rf"{what}\. Save as .xmlbif or .* or .json\.$"
        ):
            net.save(tmp_path / f"a{ending}", expand=True)
    assert not list(tmp_path.iterdir())


def test_expanding_keeps_the_utilities_and_their_names_are_checked(tmp_path):
    net = lk.Network({"a": 0.25, "b": lk.formula("not a"), "my gain": lk.utility("b", [4, 0])})
    net.save(tmp_path / "a.xmlbif", expand=True)
    assert lk.load(tmp_path / "a.xmlbif").solve().expected_utility == pytest.approx(3)
    with pytest.raises(lk.FileFormatError, match="utility name 'my gain'"):
        net.save(tmp_path / "a.net", expand=True)


@pytest.mark.parametrize(
    ("name", "old", "new", "line", "cause"),
    [
        ("pump.xmlbif", "-2 0<", "-2<", 15, "Fee has 1 entries, but needs 2"),
        ("pump.xmlbif", "-2 0<", "nan 0<", 15, "Fee for Test = yes is nan"),
        ("pump.xmlbif", "<GIVEN>Signal</GIVEN><TABLE>", "<TABLE>", 14, "Fix already has"),
        ("pump.net", "(Fix | Signal)", "(Fix | Fee)", 11, "'Fee', which is a utility"),
        ("pump.net", "(Test) { data = (1 1); }", "(Test | Fix) {}", 10, "cycle"),
        ("pump.net", "{ data = (-2 0); }", "{}", 12, "Fee has no table of utilities"),
        ("pump.xdsl", "Costs + Loss*8/2", "Costs*Loss", 12, "Gain .* not a weighted sum"),
        ("pump.xdsl", "Costs + Loss*8/2", "Costs + 1", 12, "not a weighted sum"),
        ("pump.xdsl", "Costs + Loss*8/2", "Max(Costs, Loss)", 12, "not a weighted sum"),
        ("pump.xdsl", "Costs + Loss*8/2", "Costs/0", 12, "not a weighted sum"),
        ("pump.xdsl", "Fee Loss<", "Fee Gain<", 11, "cycle"),
        ("pump.xdsl", "Fee Loss<", "Fee Los<", 11, "no utility 'Los'. Did you mean 'Loss'"),
        ("pump.xdsl", "Fee Loss<", "Fee Test<", 11, "weights of Costs depend on Test"),
        ("pump.xdsl", ">2 6<", ">2<", 11, "weights of Costs has 1 entries"),
        ("pump.dne", "functable = (-2, 0)", 'equation = "x"', 8, "Fee is given by an equation"),
        ("pump.dne", "(-2, 0)", "(-2, @undef)", 8, "found '@undef'"),
    ],
)
def test_bad_files(tmp_path, name, old, new, line, cause):
    with pytest.raises(lk.FileFormatError, match=f"line {line}: .*{cause}"):
        load_edited(tmp_path, name, old, new)


def test_an_invalid_model_names_its_variable(tmp_path):
    with pytest.raises(lk.ModelError) as caught:
        load_edited(tmp_path, "pump.net", "(0.1 0.9))", "(0.1 0.5))")
    assert caught.value.variable == "Signal"


def by_pyagrum(net, folder):
    gum = peer("pyagrum")
    net.save(folder / "ours.bifxml", expand=True)
    engine = gum.ShaferShenoyLIMIDInference(gum.loadID(str(folder / "ours.bifxml")))
    engine.addNoForgettingAssumption(list(net.decisions))
    engine.makeInference()
    return engine.MEU()["mean"]


@QUIET
def test_pyagrum_solves_what_we_write(tmp_path):
    assert by_pyagrum(lk.example("wildcatter"), tmp_path) == pytest.approx(22.5)


@QUIET
def test_every_static_diagram_of_other_writers(corpus, tmp_path):
    paths = [path for path in corpus.glob("models/*/*_id_*") if "dynamic" not in path.name]
    assert len(paths) == 10
    for path in paths:
        net = lk.load(path)
        solution = net.solve()
        found = pytest.approx(solution.expected_utility, rel=1e-6)
        assert solution.exact
        assert expected_utility(net, solution.network) == found
        assert by_pyagrum(net, tmp_path) == found
        if np.prod([float(len(net.states(name))) for name in net.variables]) < 1e4:
            worlds, known = Worlds(net), knowledge(net)
            assert worlds.count(known) > 2000 or worlds.best(known) == found


@pytest.mark.parametrize("name", ["oilwildcatter", "decasia", "pinball"])
@QUIET
def test_pyagrum_agrees_on_its_own_files(corpus, name):
    gum, path = peer("pyagrum"), corpus / f"models/xmlbif/agrum_id_{name}.xml"
    engine = gum.ShaferShenoyLIMIDInference(gum.loadID(str(path)))
    engine.makeInference()
    assert lk.load(path).solve().expected_utility == pytest.approx(engine.MEU()["mean"], rel=1e-5)


def test_the_policy_that_netica_stored(corpus):
    policies = lk.load(corpus / "models/dne/netica505_id_costoftesting.dne").solve().policies
    assert policies["Test"].choose() == "No"
    assert list(policies["Instruction"].values()) == ["Tier1", "Tier2", "Tier1"]
