"""Ranges from counts, by the imprecise Dirichlet model."""

from __future__ import annotations

from dataclasses import replace

from likely.errors import QueryError
from likely.learning.reports import Report
from likely.structure.credal import Box
from likely.structure.nodes import Node, NoisyMaxNode, RangedNode, TableNode
from likely.structure.ranges import checked_node


def with_ranges(report: Report, imprecision: float) -> Report:
    """Each entry runs from its share if none of some unseen rows has its state, to that if all do.

    There are `imprecision` such rows for each setting of the parents.
    """
    network = report._description
    if report.em or any(isinstance(node, NoisyMaxNode) for node in network.nodes):
        raise QueryError(
            "`imprecision` needs true counts, and blank cells, hidden variables and noisy nodes "
            "give only expected ones, which would make the ranges too narrow. Fit full tables on "
            "complete rows."
        )

    def ranged(node: Node, parents: tuple[int, ...]) -> Node:
        if not isinstance(node, TableNode):
            return node
        counts = report.counts[node.variable.name].reshape(-1, len(node.variable.states))
        totals = counts.sum(axis=1, keepdims=True) + imprecision
        box = Box(counts / totals, (counts + imprecision) / totals)
        named = [network.variables[parent] for parent in parents]
        return checked_node(RangedNode(node.variable, node.parents, (box,)), named)

    nodes = map(ranged, network.nodes, network.parents)
    return replace(report, _description=network.with_nodes(nodes))
