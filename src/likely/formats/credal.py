"""The tables of credal UAI files: corners (V-CREDAL), or linear constraints (H-CREDAL)."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError, TooLarge
from likely.structure.credal import padded
from likely.structure.descriptions import NetworkDescription, Notes
from likely.structure.nodes import RangedNode, check_table_size
from likely.structure.ranges import checked_node
from likely.structure.variables import Variable

if TYPE_CHECKING:
    from likely.formats.uai import Words

_MOST_ENTRIES = 2**24  # Of the equations that are solved to find one row's corners.
# Writers round their coefficients, which can leave a thin set with nothing exactly in it.
_TOLERANCES = (1e-10, 1e-4)


def read_network(
    words: Words, header: str, variables: Sequence[Variable], scopes: list[list[int]], notes: Notes
) -> NetworkDescription:
    """Read what follows the scopes."""
    if sorted([scope[-1] for scope in scopes if scope]) != list(range(len(variables))) or not all(
        scopes
    ):
        raise words.source.invalid(words.at(), "Each variable must end exactly one scope.")
    nodes = {}
    read_rows = _listed_corners if header == "V-CREDAL" else _constrained_corners
    for scope in scopes:
        *parents, child = [variables[position] for position in scope]
        start, count = words.taken, math.prod([len(parent.states) for parent in parents])
        try:
            rows = read_rows(words, count, child)
            shape = count, max(map(len, rows)), len(child.states)
            check_table_size(f"{words.source.path}: The corners of {child.name}", shape)
            node = RangedNode(child, tuple([parent.name for parent in parents]), (padded(rows),))
            nodes[scope[-1]] = checked_node(node, parents)
        except ModelError as error:
            raise words.source.invalid(words.at(start), error) from None
    words.finish()
    try:
        return NetworkDescription([nodes[position] for position in sorted(nodes)], notes)
    except ModelError as error:
        raise words.source.invalid(0, error) from None


def _block(words: Words, width: int, wanted: str, least: int) -> Floats:
    """A count of numbers and then the numbers, in rows of `width`."""
    count = words.count(f"the count of numbers in {wanted}", least)
    if count % width:
        message = f"the count of numbers in {wanted}, a multiple of {width}"
        raise words.source.expected(words.at(), message, str(count))
    return words.numbers(count, f"the rest of {wanted}").reshape(-1, width)


def _listed_corners(words: Words, rows: int, child: Variable) -> list[Floats]:
    return [_block(words, len(child.states), "a row's corners", 1) for _ in range(rows)]


def _constrained_corners(words: Words, rows: int, child: Variable) -> list[Floats]:
    name, states = child.name, len(child.states)
    matrix = _block(words, rows * states, "the constraints", 0).reshape(-1, rows, states)
    words.count(f"the number of constraints, {len(matrix)}", len(matrix), len(matrix) + 1)
    limits = words.numbers(len(matrix), "the constraints' limits")
    if not (np.isfinite(matrix).all() and np.isfinite(limits).all()):
        raise ModelError(f"The constraints of {name} hold a number that is not finite.", name)
    concerns = np.asarray(matrix.any(axis=2))
    if (concerns.sum(axis=1) > 1).any():
        raise ModelError(f"A constraint of {name} spans several settings of its parents.", name)
    corners = [
        _corners(matrix[mine, row], limits[mine], name) for row, mine in enumerate(concerns.T)
    ]
    if not all(map(len, corners)) or (limits[~concerns.any(axis=1)] < 0).any():
        raise ModelError(f"No distribution fits the constraints of {name}.", name)
    return corners


def _corners(matrix: Floats, limits: Floats, name: str) -> Floats:
    """The corners of the distributions p with `matrix @ p <= limits`."""
    states, scales = matrix.shape[1], np.abs(matrix).max(axis=1)
    matrix = np.concatenate([matrix / scales[:, None], -np.eye(states)])
    limits = np.concatenate([limits / scales, np.zeros(states)])
    if math.comb(len(matrix), states - 1) * states * len(matrix) > _MOST_ENTRIES:
        raise TooLarge(
            f"A row of {name} has {len(scales):,} constraints on {states:,} states, which is too "
            "many to find its corners. Give them in a V-CREDAL file."
        )
    tight = np.array(list(combinations(range(len(matrix)), states - 1)), np.int64)
    systems = np.concatenate([matrix[tight], np.ones((len(tight), 1, states))], axis=1)
    sides = np.concatenate([limits[tight], np.ones((len(tight), 1))], axis=1)
    regular = np.linalg.svd(systems, compute_uv=False)[:, -1] > 1e-10
    points = np.linalg.solve(systems[regular], sides[regular, :, None])[..., 0]
    excess = (points @ matrix.T - limits).max(axis=1)
    tolerance = next((each for each in _TOLERANCES if excess.min() <= each), 0.0)
    points = points[excess <= tolerance]
    points[points < 1e-14] = 0
    return points[np.unique(points.round(12), axis=0, return_index=True)[1]]
