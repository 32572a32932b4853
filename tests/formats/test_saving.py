"""What is saved reads back the same, or is refused before anything is written."""

import random
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from model_files import SAMPLES, WRITTEN, entries, every_kind, garden, load_text, slow_table

from likely.errors import FileFormatError
from likely.formats import read_model, write_model
from likely.structure.descriptions import (
    Annotation,
    JointDescription,
    MarkovDescription,
    NetworkDescription,
    Notes,
    Potential,
)
from likely.structure.nodes import TableNode
from likely.structure.variables import Variable

PLAIN = st.sampled_from(["a", "B", "c_1", "table", "default", "property", "node", "net", "type"])
PIECES = [*"aé1 ,;:|(){}[]<>&\"'\\%#=\n\t\r\xa0", "//", "/*", "*/", "&#34&", "\\n", "property "]
AWKWARD = st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join) | st.text(
    min_size=1, max_size=3
)


@st.composite
def networks(draw, names=PLAIN, states=PLAIN):
    numbers = np.random.default_rng(draw(st.integers(0, 1000)))
    nodes = []
    for name in draw(st.lists(names, min_size=1, max_size=5, unique=True)):
        variable = Variable(
            name, tuple(draw(st.lists(states, min_size=1, max_size=3, unique=True)))
        )
        parents = [
            nodes[i].variable for i in numbers.permutation(len(nodes))[: numbers.integers(4)]
        ]
        table = numbers.random([len(v.states) for v in (*parents, variable)]) ** 30
        table /= table.sum(axis=-1, keepdims=True)
        nodes.append(TableNode(variable, tuple(parent.name for parent in parents), table))
    return NetworkDescription(draw(st.permutations(nodes)))


def saved(description, path, **options):
    write_model(description, path, slow_table, **options)
    return read_model(path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("saved")


@pytest.mark.parametrize("ending", [*WRITTEN, ".bif.gz"])
@settings(max_examples=25)
@given(networks())
def test_numbers_survive_exactly(folder, ending, network):
    copy = saved(network, folder / f"plain{ending}")
    assert entries(copy) == entries(network)
    assert set(copy.variables) == set(network.variables)


@settings(max_examples=200)
@given(networks(states=PLAIN | AWKWARD) | networks(names=PLAIN | AWKWARD))
def test_awkward_names_survive_or_are_refused(folder, network):
    for ending in WRITTEN:
        path = folder / f"awkward{ending}"
        path.unlink(missing_ok=True)
        try:
            write_model(network, path)
        except FileFormatError:
            assert ending not in (".json", ".uai")
            assert not path.exists()
        else:
            assert entries(read_model(path)) == entries(network), ending


@pytest.mark.parametrize("ending", [".bif", ".xmlbif", ".uai", ".json"])
def test_spaces_commas_and_accents(tmp_path, ending):
    air = Variable("air temp", ("very low", "10,5", "été"))
    chances = np.array([[0.9, 0.1], [0.5, 0.5], [0.2, 0.8]])
    prior = TableNode(air, (), np.array([0.2, 0.3, 0.5]))
    network = NetworkDescription(
        [prior, TableNode(Variable("k", ("n", "y")), (air.name,), chances)]
    )
    assert entries(saved(network, tmp_path / f"a{ending}")) == entries(network)


@pytest.mark.parametrize("ending", WRITTEN)
def test_typed_states_are_still_found(tmp_path, ending):
    variables = [Variable("g", (1, 2, 0)), Variable("b", (False, True))]
    nodes = [TableNode(v, (), np.eye(len(v.states))[0]) for v in variables]
    g, b = saved(NetworkDescription(nodes), tmp_path / f"a{ending}").variables
    assert (g.find(1), g.find(0), b.find(True), b.true_state) == (0, 2, 1, 1)


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), max_size=8).map(lambda middle: f"x{''.join(middle)}y"))
def test_notes_survive(folder, text):
    annotations = {
        name: Annotation(text, text * 2, (7, -3 * len(name))) for name in ("Season", "Hose")
    }
    network = NetworkDescription(garden().nodes, Notes(text, text * 3, annotations))
    for ending in WRITTEN:
        notes = saved(network, folder / f"notes{ending}").notes
        assert (notes.title, notes.description) == (text, "" if ending == ".dsc" else text * 3)
        assert {name: notes.variables[name] for name in annotations} == annotations


@settings(max_examples=50)
@given(networks(), st.integers(0, 1000))
def test_rows_in_any_order_match_the_regular_layout(folder, network, seed):
    """Regular blocks are read in bulk, and shuffled ones row by row."""
    for ending in (".bif", ".dsc"):
        write_model(network, folder / f"rows{ending}")
        lines, rows = [], []
        for line in (folder / f"rows{ending}").read_text().splitlines():
            if line.startswith("  ("):
                rows.append(line)
            else:
                lines += [*random.Random(seed).sample(rows, len(rows)), line]
                rows = []
        assert entries(load_text(folder, f"rows{ending}", "\n".join(lines))) == entries(network)


@pytest.mark.parametrize("name", ["kinds.xdsl", "noisy.bif"])
@pytest.mark.parametrize("ending", [".xdsl", ".json"])
def test_node_kinds_keep_their_structure(tmp_path, name, ending):
    network = read_model(SAMPLES / name)
    copy = saved(network, tmp_path / f"a{ending}")
    assert list(map(type, copy.nodes)) == list(map(type, network.nodes))
    assert entries(copy) == entries(network)


@pytest.mark.parametrize("ending", [".bif", ".xmlbif", ".net", ".dsc", ".uai"])
def test_other_kinds_are_refused_or_expanded_on_request(tmp_path, ending):
    network, path = read_model(SAMPLES / "kinds.xdsl"), tmp_path / f"a{ending}"
    path.write_text("old")
    with pytest.raises(FileFormatError, match=r"deterministic node Busy.*xdsl or \.json.*expand"):
        write_model(network, path, slow_table)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
    assert entries(saved(network, path, expand=True)) == pytest.approx(entries(network))


def test_xdsl_needs_a_state_of_each_parent_that_causes_nothing(tmp_path):
    load, busy, wear, _ = read_model(SAMPLES / "kinds.xdsl").nodes
    always = replace(wear, links=(wear.links[0], wear.links[0][1:]))
    network = NetworkDescription([load, busy, always])
    with pytest.raises(FileFormatError, match=r"noisy-MAX node Wear\. Save as \.json"):
        write_model(network, tmp_path / "a.xdsl")
    copy = saved(network, tmp_path / "a.xdsl", expand=True)
    assert entries(copy) == pytest.approx(entries(network))


def markov():
    variables = [Variable("b", (True, False)), Variable('say "a"', (1, 2, 3))]
    weights = np.array([[1e300, 0], [3, 4e-300], [5, 6]])
    return MarkovDescription(
        variables, [Potential(('say "a"', "b"), weights), Potential((), np.array(2.0))]
    )


@pytest.mark.parametrize("ending", [".uai", ".json"])
def test_markov_networks(tmp_path, ending):
    copy = saved(markov(), tmp_path / f"a{ending}")
    assert repr(list(copy.variables)) == repr(list(markov().variables))
    for potential, twin in zip(copy.potentials, markov().potentials, strict=True):
        assert (potential.scope, potential.table.tolist()) == (twin.scope, twin.table.tolist())


@pytest.mark.parametrize(
    ("description", "name", "cause"),
    [
        (garden(), "a.dne", "read, but not written"),
        (garden(), "a.docx", "ending names no format"),
        (garden(), "a.csv", "cannot hold a Bayesian network"),
        (markov(), "a.bif", r"cannot hold a Markov network\. Use one of \.uai, \.json"),
        (JointDescription([Variable("a", (1,))], np.ones(1)), "a.net", "cannot hold a joint"),
        (NetworkDescription(every_kind().nodes[:1]), "a.net", "variable name 'air temp'"),
        (NetworkDescription(garden().nodes, Notes("\x07")), "a.xdsl", "XML cannot hold"),
        (NetworkDescription(garden().nodes, Notes("\ud800")), "a.json", "not valid text"),
    ],
)
def test_refusals(tmp_path, description, name, cause):
    with pytest.raises(FileFormatError, match=cause):
        write_model(description, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_dot(tmp_path):
    write_model(every_kind(), tmp_path / "a.dot")
    text = (tmp_path / "a.dot").read_text()
    assert text.startswith('digraph "Kinds" {\n')
    assert '"size" [label="Size", tooltip="Two \\"lines\\"\\nof text", pos="1.5,2"];' in text
    assert text.count("->") == 7
    write_model(markov(), tmp_path / "b.dot")
    assert '"b" -- "say \\"a\\"";' in (tmp_path / "b.dot").read_text()
