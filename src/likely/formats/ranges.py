"""Ranges in our own JSON."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from likely.formats.records import Record
from likely.structure.credal import Box, Corners, padded
from likely.structure.descriptions import Notes
from likely.structure.nodes import RangedNode
from likely.structure.ranges import RangedJointDescription, checked_node
from likely.structure.variables import Variable, Variables

KINDS = ("ranges", "corners", "noisy_ranges")


def read_node(kind: str, record: Record, variable: Variable, parents: list[Variable]) -> RangedNode:
    names, width = tuple([parent.name for parent in parents]), len(variable.states)
    rows = math.prod([len(parent.states) for parent in parents])
    if kind == "ranges":
        node = RangedNode(variable, names, (_read_box(record, [rows, width]),))
    elif kind == "corners":
        node = RangedNode(variable, names, (_read_corners(record, rows, width),))
    else:
        links = record.records("links")
        if len(links) != len(parents):
            raise record.error(f"Expected a link for each parent, found {len(links)}.")
        parts = [*links, Record(f'{record.place}, "leak"', record.take("leak", dict))]
        heights = [*(len(parent.states) for parent in parents), 1]
        boxes = [_read_box(part, [n, width]) for part, n in zip(parts, heights, strict=True)]
        for part in parts:
            part.finish()
        node = RangedNode(variable, names, tuple(boxes), is_noisy=True)
    return checked_node(node, parents)


def read_joint(document: Record, variables: Variables, notes: Notes) -> RangedJointDescription:
    box = _read_box(document, [len(variable.states) for variable in variables])
    return RangedJointDescription(variables, box.lower, box.upper, notes)


def _read_box(record: Record, shape: Sequence[int]) -> Box:
    return Box(*(record.table(end, record.take(end, list), shape) for end in ("lower", "upper")))


def _read_corners(record: Record, rows: int, width: int) -> Corners:
    listed = record.take("corners", list)
    if len(listed) != rows or not all(type(each) is list and each for each in listed):
        raise record.error(f'Expected {rows:,} lists of distributions in "corners".')
    return padded([record.table("corners", each, [len(each), width]) for each in listed])


def node_fields(node: RangedNode) -> dict[str, Any]:
    fields: dict[str, Any]
    if isinstance(first := node.sets[0], Corners):
        fields = {"corners": [np.array(first.faces(row)) for row in range(len(first.points))]}
        return {"kind": "corners", "parents": node.parents, **fields}
    *links, last = [{"lower": sets.lower, "upper": sets.upper} for sets in node.sets]
    if node.is_noisy:
        return {"kind": "noisy_ranges", "parents": node.parents, "links": links, "leak": last}
    return {"kind": "ranges", "parents": node.parents, **last}


def joint_fields(joint: RangedJointDescription) -> dict[str, Any]:
    box = joint.box
    return {"lower": box.lower.reshape(joint.shape), "upper": box.upper.reshape(joint.shape)}
