"""A network's numbers as one vector, and how counts over its factors bear on each of them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from likely.arrays import Floats, starts_of
from likely.inference.factors import factors_of
from likely.learning.counting import Scopes, tables_in
from likely.structure.descriptions import NetworkDescription
from likely.structure.nodes import Node, NoisyMaxNode, TableNode


class Parameters:
    """The tables, links and leaks of `start`, end to end. Deterministic nodes have none."""

    def __init__(self, start: NetworkDescription) -> None:
        self.start = start
        self.factors = factors_of(start)
        self.families = Scopes(self.factors.scopes, self.factors.sizes)
        self.has_noisy = any(isinstance(node, NoisyMaxNode) for node in start.nodes)
        self.is_plain = all(isinstance(node, TableNode) for node in start.nodes)
        blocks = [block for node in start.nodes for block in _blocks(node)]
        self._shapes = [block.shape for block in blocks]
        self.given: Floats = np.concatenate([*blocks, []], axis=None)
        rows = [block.size // block.shape[-1] for block in blocks]
        self._widths = np.array([shape[-1] for shape in self._shapes], np.int64).repeat(rows)
        self._rows = starts_of(self._widths)[:-1]
        self.is_free = np.ones(len(self.given), bool)
        for node, own in zip(start.nodes, self.by_node(self.is_free), strict=True):
            if isinstance(node, NoisyMaxNode):  # A cause that is off stays off.
                for link, flags in zip(node.links, own, strict=False):
                    flags[link[:, -1] == 1] = False

    def by_node(self, vector: Floats) -> Iterator[list[Floats]]:
        """Views of each node's part of a vector."""
        blocks = iter(tables_in(vector, self._shapes))
        return ([next(blocks) for _ in _blocks(node)] for node in self.start.nodes)

    def row_sums(self, vector: Floats) -> Floats:
        """For each entry, the sum of its distribution."""
        return np.add.reduceat(vector, self._rows).repeat(self._widths)

    def normalised(self, counts: Floats, otherwise: Floats) -> Floats:
        """Each distribution in proportion to its counts, or as `otherwise` if it has none."""
        sums = self.row_sums(counts)
        numbers = np.where(self.is_free, otherwise, self.given)
        return np.divide(counts, sums, out=numbers, where=self.is_free & (sums > 0))

    def description(self, numbers: Floats) -> NetworkDescription:
        nodes = map(_with_blocks, self.start.nodes, self.by_node(numbers))
        return self.start.with_nodes(nodes)

    def factor_tables(self, numbers: Floats) -> Sequence[Floats]:
        if self.is_plain:
            return tables_in(numbers, self._shapes)
        return factors_of(self.description(numbers)).tables

    def counts(self, numbers: Floats, family_counts: Floats) -> Floats:
        """The counts that bear on each number. For noisy nodes they are expected ones."""
        if self.is_plain:
            return family_counts
        tables, counts = self.families.tables(family_counts), np.zeros(len(numbers))
        nodes = zip(self.start.nodes, self.by_node(numbers), self.by_node(counts), strict=True)
        for position, (node, blocks, theirs) in enumerate(nodes):
            if len(blocks) == 1:
                theirs[0][...] = tables[position]
            elif isinstance(node, NoisyMaxNode):
                stages = [tables[stage] for stage in (*self.factors.chains[position], position)]
                _share_among_causes(blocks, stages, theirs)
        return counts


def _blocks(node: Node) -> tuple[Floats, ...]:
    if isinstance(node, TableNode):
        return (node.table,)
    return (*node.links, node.leak) if isinstance(node, NoisyMaxNode) else ()


def _with_blocks(node: Node, blocks: list[Floats]) -> Node:
    if isinstance(node, TableNode):
        return TableNode(node.variable, node.parents, blocks[0])
    if isinstance(node, NoisyMaxNode):
        return NoisyMaxNode(node.variable, node.parents, tuple(blocks[:-1]), blocks[-1])
    return node


def _share_among_causes(blocks: list[Floats], stages: list[Floats], counts: list[Floats]) -> None:
    """Each stage of a noisy chain shows only the stronger of its cause and what came before."""
    *links, leak = blocks
    levels = np.arange(len(leak))
    gives = np.minimum.outer(levels, levels)[..., None] == levels  # [before, caused, outcome]
    for at, (link, seen) in enumerate(zip(links, stages, strict=True)):
        ways = np.einsum("sc,bco->bsco", link, gives)
        if at:
            sums, seen = ways.sum(axis=2, keepdims=True), seen[:, :, None]
        else:  # Before the first cause comes the leak, which no variable shows.
            ways *= leak[:, None, None, None]
            sums, seen = ways.sum(axis=(0, 2), keepdims=True), seen[None, :, None]
        expected = seen * np.divide(ways, sums, out=np.zeros_like(ways), where=sums > 0)
        counts[at][...] = expected.sum(axis=(0, 3))
        if not at:
            counts[-1][...] = expected.sum(axis=(1, 2, 3))
