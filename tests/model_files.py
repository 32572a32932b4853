"""What the tests of the model formats share."""

import warnings
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from likely.formats import read_model
from likely.structure.descriptions import Annotation, NetworkDescription, Notes
from likely.structure.nodes import (
    DecisionNode,
    FormulaNode,
    LookupNode,
    NoisyMaxNode,
    TableNode,
    UtilityNode,
)
from likely.structure.variables import Variable

SAMPLES = Path(__file__).parent / "formats" / "samples"
WRITTEN = (".bif", ".xmlbif", ".net", ".xdsl", ".dsc", ".uai", ".json")


def peer(name):
    """Another library, or a skip. Importing one may warn."""
    with warnings.catch_warnings(action="ignore"):
        return pytest.importorskip(name)


def load_text(folder, name, text):
    path = folder / name
    path.write_text(text, encoding="utf-8")
    return read_model(path)


def load_edited(folder, sample, old, new):
    text = (SAMPLES / sample).read_text(encoding="utf-8")
    assert old in text
    return load_text(folder, sample, text.replace(old, new))


def slow_table(network, position):
    """Any node but a formula as a plain table, world by world."""
    node = network.nodes[position]
    if isinstance(node, TableNode):
        return node.table
    width = len(node.variable.states)
    if isinstance(node, LookupNode):
        return np.eye(width)[node.outcomes]
    table = np.zeros([*(len(link) for link in node.links), width])
    for setting in np.ndindex(table.shape[:-1]):
        causes = [node.leak, *(link[s] for link, s in zip(node.links, setting, strict=True))]
        for produced in product(range(width), repeat=len(causes)):
            chances = [cause[state] for cause, state in zip(causes, produced, strict=True)]
            table[(*setting, min(produced))] += np.prod(chances)
    return table


def entries(network):
    """Every probability, keyed by names alone, so that no order matters."""
    found = {}
    for position, node in enumerate(network.nodes):
        family = [network.variables[parent] for parent in network.parents[position]]
        family.append(node.variable)
        settings = product(*([(v.name, str(state)) for state in v.states] for v in family))
        for setting, number in zip(settings, slow_table(network, position).flat, strict=True):
            found[node.variable.name, frozenset(setting)] = float(number)
    return found


def garden():
    """The network that each of the samples `garden*` describes."""
    lawn = [[[0.8, 0.2], [0.05, 0.95]], [[0.85, 0.15], [0.25, 0.75]], [[0.99, 0.01], [0.9, 0.1]]]
    hose = [[0.7, 0.3], [0.4, 0.6], [0.1, 0.9]]
    nodes = [
        TableNode(Variable("Season", ("dry", "mild", "wet")), (), np.array([0.5, 0.3, 0.2])),
        TableNode(Variable("Hose", ("on", "off")), ("Season",), np.array(hose)),
        TableNode(Variable("Lawn", ("soaked", "parched")), ("Season", "Hose"), np.array(lawn)),
    ]
    season = Annotation("Time of year", "", (40, 30))
    return NetworkDescription(nodes, Notes("Garden", "", {"Season": season}))


def every_kind():
    """A network with each kind of node and each type of state."""
    link = np.array([[0, 1], [0.5, 0.5], [0.75, 0.25]])
    nodes = [
        TableNode(Variable("air temp", (1, 2.5, "été")), (), np.array([0.1, 0.2, 0.7])),
        LookupNode(Variable("size", (0, 1)), ("air temp",), np.array([1, 1, 0])),
        NoisyMaxNode(
            Variable("leak", (True, False)), ("air temp",), (link,), np.array([0.01, 0.99])
        ),
        FormulaNode(Variable("bad", (True, False)), ("leak", "size"), "leak or size = 1"),
        DecisionNode(Variable("act", ("mend", "wait")), ("leak",)),
    ]
    cost = UtilityNode("cost", ("act", "bad"), np.array([[-3, -2.5], [-10, 0]]), 0.5)
    annotations = {"size": Annotation("Size", 'Two "lines"\nof text', (1.5, -2))}
    annotations["cost"] = Annotation("Cost")
    return NetworkDescription(nodes, Notes("Kinds", "One of each", annotations), [cost])
