"""A network's numbers end to end: its tables, and the links and leaks of its noisy nodes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from likely.arrays import Floats, Ints, starts_of
from likely.language.syntax import spell_name, spell_state
from likely.structure.descriptions import NetworkDescription
from likely.structure.nodes import NoisyMaxNode, TableNode
from likely.structure.variables import Variable

if TYPE_CHECKING:
    import polars as pl


class Block(NamedTuple):
    """One table. Any total is linear in it, and each of its rows is a distribution."""

    owner: int
    table: Floats
    parents: tuple[int, ...]
    prefix: str = ""


class Parameters:
    def __init__(self, network: NetworkDescription) -> None:
        self._network = network
        self.blocks = list(_blocks(network))
        self.values: Floats = np.concatenate([*(b.table for b in self.blocks), []], axis=None)
        self.starts = starts_of([block.table.size for block in self.blocks])
        self.widths = np.array([block.table.shape[-1] for block in self.blocks], np.int64)
        self.first_block: dict[int, int] = {}
        for at, block in enumerate(self.blocks):
            self.first_block.setdefault(block.owner, at)

    @cached_property
    def listed(self) -> Ints:
        """The entries worth a line. Of two states, one says all; a link's idle row is no number."""
        listed = np.ones(len(self.values), np.bool_)
        for block, start in zip(self.blocks, self.starts.tolist(), strict=False):
            variable = self._network.variables[block.owner]
            rows = listed[start : start + block.table.size].reshape(-1, len(variable.states))
            if len(variable.states) <= 2:
                rows[:, 0 if variable.true_state == 1 and not block.prefix else -1] = False
            if block.prefix and block.parents:
                rows[_idle_row(block.table, self._network.variables[block.parents[0]])] = False
        return listed.nonzero()[0]

    @cached_property
    def labels(self) -> pl.DataFrame:
        """The variable, state and row of each entry."""
        import polars as pl

        variables = self._network.variables
        settings = [
            [f"{spell_name(v.name)} = {spell_state(s)}" for s in v.states] for v in variables
        ]
        rows = [
            block.prefix + ", ".join(setting)
            for block in self.blocks
            for setting in product(*(settings[parent] for parent in block.parents))
        ]
        row_counts = np.diff(self.starts) // self.widths
        row_widths = self.widths.repeat(row_counts)
        row = np.arange(len(rows)).repeat(row_widths)
        owner = np.array([block.owner for block in self.blocks], np.int64).repeat(row_counts)[row]
        slot = np.array(variables.slots)[owner] + np.arange(len(row)) - starts_of(row_widths)[row]
        states = [str(state) for each in variables.states for state in each]
        columns = {
            "variable": (variables.names, owner),
            "state": (states, slot),
            "given": (rows, row),
        }
        return pl.DataFrame(
            [pl.Series(name, texts, pl.String).gather(at) for name, (texts, at) in columns.items()]
        )


def _blocks(network: NetworkDescription) -> Iterator[Block]:
    for owner, (node, parents) in enumerate(zip(network.nodes, network.parents, strict=True)):
        if isinstance(node, TableNode):
            yield Block(owner, node.table, parents)
        elif isinstance(node, NoisyMaxNode):
            yield Block(owner, node.leak, (), "leak")
            for link, parent in zip(node.links, parents, strict=True):
                yield Block(owner, link, (parent,), "link from ")


def _idle_row(link: Floats, parent: Variable) -> list[int]:
    """The state in which a cause does nothing, if it has one."""
    idle = [row for row in range(len(link)) if not link[row, :-1].any()]
    return [row for row in idle if row != parent.true_state][-1:] or idle[-1:]


def by_links(node: NoisyMaxNode, chain: list[int], by_tables: Mapping[int, Floats]) -> Floats:
    """The derivatives by a noisy node's leak and links, from those by the tables of its chain.

    Each of those tables passes on the stronger of the level so far and the level of one link.
    """
    if not node.links:
        return by_tables[chain[0]]
    levels = np.arange(len(node.leak))
    stronger = np.minimum.outer(levels, levels)
    first, *later = (by_tables[variable] for variable in chain)
    first = first.reshape(node.links[0].shape)[:, stronger]
    parts = [np.einsum("sj,shj->h", node.links[0], first), np.einsum("h,shj->sj", node.leak, first)]
    for derivatives in later:
        by_level = derivatives.reshape(len(levels), -1, len(levels))
        parts.append(sum(by_level[so_far][:, stronger[so_far]] for so_far in levels))
    return np.concatenate(parts, axis=None)
