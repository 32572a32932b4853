import numpy as np
import pytest
from model_files import SAMPLES, garden, load_edited, load_text

from likely.errors import FileFormatError
from likely.formats import read_evidence, read_model, write_model
from likely.structure.descriptions import MarkovDescription, NetworkDescription


def test_bayes_gives_a_network_with_numbered_variables():
    network = read_model(SAMPLES / "garden.uai")
    assert isinstance(network, NetworkDescription)
    assert network.variables.names == ("0", "1", "2")
    assert network.variables[0].states == (0, 1, 2)
    assert network.parents == garden().parents
    for node, twin in zip(network.nodes, garden().nodes, strict=True):
        assert np.array_equal(node.table, twin.table)


@pytest.mark.parametrize(
    ("old", "new", "prior"),
    [
        ("BAYES", "MARKOV", [0.5, 0.3, 0.2]),
        ("0.5 0.3 0.2", "0.5 0.3 0.199", [0.5, 0.3, 0.199]),
        ("3 0 1 2", "3 0 2 1", [0.5, 0.3, 0.2]),
    ],
)
def test_anything_else_is_a_markov_network_with_the_numbers_as_they_are(tmp_path, old, new, prior):
    model = load_edited(tmp_path, "garden.uai", old, new)
    assert isinstance(model, MarkovDescription)
    assert model.potentials[1].table.tolist() == prior


def test_unsorted_and_empty_scopes_and_single_states(tmp_path):
    model = load_text(tmp_path, "a.uai", "MARKOV 3 2 3 1 3 2 1 0 0 1 2 6 1 2 3 4 5 6e2 1 7 1 8")
    assert [potential.scope for potential in model.potentials] == [("1", "0"), (), ("2",)]
    assert [p.table.tolist() for p in model.potentials] == [[[1, 2], [3, 4], [5, 600]], 7, [8]]


def test_names_are_kept_in_a_last_comment_and_only_where_there_are_some(tmp_path):
    path = tmp_path / "a.uai"
    write_model(read_model(SAMPLES / "garden.uai"), path)
    assert "#" not in path.read_text()
    write_model(garden(), path)
    numbers, _, comment = path.read_text().partition("#")
    assert comment.count("\n") == 1
    assert read_model(path).variables == garden().variables
    assert load_text(tmp_path, "b.uai", numbers).variables.names == ("0", "1", "2")
    with pytest.raises(FileFormatError, match="names do not fit"):
        load_text(tmp_path, "c.uai", path.read_text().replace(', "wet"', ""))


@pytest.mark.parametrize(
    ("text", "cases"),
    [
        ("0", [{}]),
        ("1\n0\n", [{}]),
        ("2 4 1 0 2", [{"4": 1, "0": 2}]),
        ("2\n 1 0\n 0 0\n", [{"1": 0, "0": 0}]),
        ("1\n2 4 1 0 2", [{"4": 1, "0": 2}]),
        ("2\n1 0 0\n0\n", [{"0": 0}, {}]),
        ("2\n1 3 1\n1 3 0\n", [{"3": 1}, {"3": 0}]),
        ("EVID\n2\n2 1 0 2 1 1 0 1", [{"1": 0, "2": 1}, {"0": 1}]),
    ],
)
def test_evidence(tmp_path, text, cases):
    (tmp_path / "a.evid").write_text(text)
    assert read_evidence(tmp_path / "a.evid") == cases


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("3 1 0 2 1", "ends"),
        ("3 1 0 2 1 4", "ends|end of the file"),
        ("1 a 0", "Expected a variable"),
        ("2 1 0 1 1", "both as 0 and as 1"),
    ],
)
def test_bad_evidence(tmp_path, text, cause):
    (tmp_path / "a.evid").write_text(text)
    with pytest.raises(FileFormatError, match=f"line 1: .*({cause})"):
        read_evidence(tmp_path / "a.evid")
