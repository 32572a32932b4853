"""Ranges in what users write: it is read twice, with each `between` at one end and the other."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError, QueryError
from likely.inference.expansion import full_table
from likely.models.specs import Cpt, Noisy
from likely.structure.credal import Between, Box
from likely.structure.descriptions import NetworkDescription
from likely.structure.nodes import NoisyMaxNode, RangedNode, TableNode
from likely.structure.ranges import checked_node
from likely.structure.variables import State, Variable


def has_ranges(written: object) -> bool:
    if isinstance(written, Cpt):
        return has_ranges(written.rows)
    if isinstance(written, Noisy):
        return has_ranges([written.causes, written.leak])
    if isinstance(written, Mapping):
        return any(map(has_ranges, written.values()))
    if isinstance(written, np.ndarray):
        return written.dtype == object and has_ranges(written.tolist())
    if isinstance(written, list | tuple):
        return any(map(has_ranges, written))
    return isinstance(written, Between)


def both_ends(written: Any) -> list[Any]:
    """What was written with the lower end of each range, and with the upper one."""
    return [_at_end(written, end) for end in ("lower", "upper")]


def _at_end(written: Any, end: str) -> Any:
    if isinstance(written, Cpt):
        return replace(written, rows=_at_end(written.rows, end))
    if isinstance(written, Noisy):
        return Noisy(_at_end(written.causes, end), _at_end(written.leak, end), written.levels)
    if isinstance(written, Mapping):
        return {key: _at_end(part, end) for key, part in written.items()}
    if isinstance(written, np.ndarray):
        return _at_end(written.tolist(), end)
    if isinstance(written, list | tuple):
        return [_at_end(part, end) for part in written]
    return getattr(written, end) if isinstance(written, Between) else written


def ranged_node(
    spec: object, parents: Sequence[Variable], build: Callable[[Any], Any]
) -> RangedNode:
    """`build` makes the node of a spec without ranges."""
    low, high = map(build, both_ends(spec))
    if isinstance(low, NoisyMaxNode):
        boxes = tuple(map(_box, (*low.links, low.leak), (*high.links, high.leak)))
        return checked_node(RangedNode(low.variable, low.parents, boxes, is_noisy=True), parents)
    assert isinstance(low, TableNode)
    name, shape = low.variable.name, tuple([len(v.states) for v in (*parents, low.variable)])
    if low.table.shape != shape:
        raise ModelError(
            f"The table of {name} has shape {low.table.shape}, but needs {shape}.", name
        )
    node = RangedNode(low.variable, low.parents, (_box(low.table, high.table),))
    return checked_node(node, parents)


def rows_of(network: NetworkDescription, position: int) -> dict[Any, dict[State, Between]]:
    """A node's ranges, keyed as `cpt` takes them."""
    node = network.nodes[position]
    if not isinstance(node, RangedNode):
        lower = upper = full_table(network, position).reshape(-1, len(node.variable.states))
    elif node.is_noisy:
        raise QueryError(
            f"The rows of the noisy node {node.variable.name} share their ranges, so no table "
            "holds them. Ask for a row's `bounds`."
        )
    else:
        lower, upper = node.sets[0].lower, node.sets[0].upper
    states = [network.variables[parent].states for parent in network.parents[position]]
    keys: Iterable[Any] = states[0] if len(states) == 1 else product(*states)
    return {
        key: dict(zip(node.variable.states, map(Between, least, most), strict=True))
        for key, least, most in zip(keys, lower.tolist(), upper.tolist(), strict=True)
    }


def _box(first: Floats, second: Floats) -> Box:
    """A complement falls as the range rises, so either reading may hold the lower bound."""
    shape = math.prod(first.shape[:-1]), first.shape[-1]
    return Box(np.minimum(first, second).reshape(shape), np.maximum(first, second).reshape(shape))
