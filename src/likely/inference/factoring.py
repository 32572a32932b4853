"""Factor a joint table by the chain rule, giving each variable as few parents as it can have."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Sequence

import numpy as np

from likely.arrays import Floats
from likely.structure.descriptions import JointDescription, NetworkDescription
from likely.structure.independence import TOLERANCE
from likely.structure.nodes import TableNode

_MOST_ENTRIES_TRIED = 2**28


def chain_rule(joint: JointDescription, order: Iterable[int]) -> NetworkDescription:
    positions = list(order)
    variables = [joint.variables[position] for position in positions]
    table, nodes = joint.table.transpose(positions), []
    for variable in reversed(variables):
        parents = _fewest_parents(table)
        rows = _given(table, parents).reshape([*(table.shape[p] for p in parents), table.shape[-1]])
        nodes.append(TableNode(variable, tuple(variables[p].name for p in parents), rows))
        table = table.sum(axis=-1)
    return NetworkDescription(reversed(nodes), joint.notes)


def _given(table: Floats, parents: Sequence[int]) -> Floats:
    """The last axis given some others. After an impossible setting any row will do."""
    others = tuple(axis for axis in range(table.ndim - 1) if axis not in parents)
    family = table.sum(axis=others, keepdims=True)
    totals = family.sum(axis=-1, keepdims=True)
    rows = np.full(family.shape, 1 / table.shape[-1])
    return np.divide(family, totals, out=rows, where=totals > 0)


def _fewest_parents(table: Floats) -> list[int]:
    """The earlier axes with the fewest settings that make the last independent of the rest."""
    earlier = table.sum(axis=-1, keepdims=True)

    def suffice(parents: Sequence[int]) -> bool:
        return bool(np.allclose(earlier * _given(table, parents), table, rtol=TOLERANCE, atol=0))

    def settings(parents: Sequence[int]) -> int:
        return math.prod(table.shape[parent] for parent in parents)

    axes = [axis for axis in range(table.ndim - 1) if table.shape[axis] > 1]
    needed = [axis for axis in axes if not suffice([other for other in axes if other != axis])]
    # With zeros, variables can stand in for each other. Try the cheapest additions first.
    spare = [axis for axis in axes if axis not in needed]
    waiting = [(settings(needed), needed, 0)]
    for _ in range(max(_MOST_ENTRIES_TRIED // table.size, 1)):
        _, parents, first = heapq.heappop(waiting)
        if suffice(parents):
            return sorted(parents)
        for at in range(first, len(spare)):
            more = [*parents, spare[at]]
            heapq.heappush(waiting, (settings(more), more, at + 1))
    for axis in sorted(spare, key=table.shape.__getitem__, reverse=True):
        if suffice(fewer := [other for other in axes if other != axis]):
            axes = fewer
    return axes
