"""Influence diagrams for the benchmarks, made without any of the libraries under test."""

import graphlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from benchmarks.networks import Network


@dataclass
class Diagram:
    """Each node's kind, number of states, parents and table. Decisions are added in their order."""

    rng: np.random.Generator
    nodes: dict[str, tuple] = field(default_factory=dict)

    def _shape(self, parents):
        return [self.nodes[parent][1] for parent in parents]

    def chance(self, name, size, parents=()):
        table = self.rng.dirichlet([1] * size, self._shape(parents))
        self.nodes[name] = "nature", size, parents, table

    def decision(self, name, size, parents=()):
        self.nodes[name] = "decision", size, parents, None

    def utility(self, name, parents):
        self.nodes[name] = "utility", 1, parents, self.rng.uniform(-50, 100, self._shape(parents))

    def write(self, path: Path) -> Path:
        lines = ['<?xml version="1.0"?>\n<BIF VERSION="0.3">\n<NETWORK>']
        for name, (kind, size, _, _) in self.nodes.items():
            states = "".join(f"<OUTCOME>s{state}</OUTCOME>" for state in range(size))
            lines.append(f'<VARIABLE TYPE="{kind}"><NAME>{name}</NAME>{states}</VARIABLE>')
        for name, (_, _, parents, table) in self.nodes.items():
            text = "".join(f"<GIVEN>{parent}</GIVEN>" for parent in parents)
            if table is not None:
                text += f"<TABLE>{' '.join(map(repr, table.ravel().tolist()))}</TABLE>"
            lines.append(f"<DEFINITION><FOR>{name}</FOR>{text}</DEFINITION>")
        path.write_text("\n".join([*lines, "</NETWORK>\n</BIF>\n"]))
        return path


def stages(count: int, seed: int, *, hidden: bool) -> Diagram:
    """A system that is steered at each stage, and is seen directly or through a sensor."""
    diagram, states = Diagram(np.random.default_rng(seed)), 4 if hidden else 10
    diagram.chance("s0", states)
    for t in range(count):
        if hidden:
            diagram.chance(f"o{t}", 2, [f"s{t}"])
        diagram.decision(f"d{t}", 2 if hidden else 4, [f"o{t}" if hidden else f"s{t}"])
        diagram.chance(f"s{t + 1}", states, [f"s{t}", f"d{t}"])
        diagram.utility(f"u{t}", [f"d{t}", f"s{t + 1}"])
    return diagram


def diagnosis(network: Network, seed: int) -> Diagram:
    """Two decisions on top of a network: each sees two more leaves and bears on inner variables."""
    diagram = Diagram(np.random.default_rng(seed))
    for name in graphlib.TopologicalSorter(network.parents).static_order():
        table = network.tables[name] / network.tables[name].sum(-1, keepdims=True)
        diagram.nodes[name] = "nature", len(network.states[name]), network.parents[name], table
    leaves = diagram.rng.permutation(network.leaves).tolist()
    inner = diagram.rng.permutation(sorted(set(network.states) - set(leaves))).tolist()
    diagram.decision("First", 3, leaves[:2])
    diagram.decision("Second", 3, ["First", *leaves[2:4]])
    diagram.utility("Cost", ["First", inner[0]])
    diagram.utility("Outcome", ["First", "Second", inner[1]])
    diagram.utility("Risk", ["Second", inner[2]])
    return diagram
