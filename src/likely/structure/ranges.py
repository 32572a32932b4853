"""Nodes and joint tables whose probabilities are known only within ranges."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from likely.arrays import Floats
from likely.errors import ModelError, QueryError
from likely.structure.credal import Box, Sets
from likely.structure.descriptions import NO_NOTES, JointDescription, Notes, describe_setting
from likely.structure.nodes import RangedNode
from likely.structure.variables import Variable, Variables


def no_single_answer() -> QueryError:
    return QueryError(
        "The model holds ranges, so it stands for many distributions and this has no single "
        "answer. Ask for the least and greatest probability with `bounds` (`likely bounds`)."
    )


def checked_node(node: RangedNode, parents: Sequence[Variable]) -> RangedNode:
    """Whatever makes a `RangedNode` from users' numbers passes it through this."""
    parts = [("distribution", parents)]
    if node.is_noisy:
        parts = [*(("link", [parent]) for parent in parents), ("leak", [])]
    pairs = zip(node.sets, parts, strict=True)
    return replace(node, sets=tuple([_checked(sets, node.variable, *part) for sets, part in pairs]))


def _checked(sets: Sets, variable: Variable, part: str, axes: Sequence[Variable]) -> Sets:
    what = f"The {part} of {variable.name}"
    wanted = math.prod([len(axis.states) for axis in axes]), len(variable.states)
    if sets.lower.shape != wanted:
        raise ModelError(
            f"{what} has {sets.lower.shape} rows and states, but needs {wanted}.", variable.name
        )
    return sets.checked(
        lambda row: f"{what} for {describe_setting(axes, row)}" if axes else what, variable.name
    )


class RangedJointDescription(JointDescription):
    """A range for each world, in a box of one row. It has no `table`."""

    def __init__(
        self, variables: Iterable[Variable], lower: Floats, upper: Floats, notes: Notes = NO_NOTES
    ) -> None:
        self.notes = notes
        self.variables = Variables(variables)
        self.shape = tuple([len(variable.states) for variable in self.variables])
        if not self.shape or lower.shape != self.shape:
            raise ModelError(
                f"The table has shape {lower.shape}, but the states need {self.shape}."
            )
        box = Box(lower.reshape(1, -1), upper.reshape(1, -1))
        self.box = box.checked(lambda _: "The joint table", None)

    @property
    def table(self) -> Floats:  # type: ignore[override]
        raise no_single_answer()
