"""What the writers share."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from likely.arrays import Floats
from likely.errors import FileFormatError
from likely.structure.descriptions import Annotation, Description, NetworkDescription
from likely.structure.nodes import DecisionNode, TableNode
from likely.structure.variables import State

_ROWS_AT_ONCE = 4096


@dataclass(frozen=True)
class NameRule:
    """The names that a format can hold, as a pattern and in words."""

    pattern: str
    wording: str

    def check(self, what: str, name: str) -> None:
        if not re.fullmatch(self.pattern, name):
            raise FileFormatError(
                f"it cannot hold {what} {name!r}, which must {self.wording}. Rename it, or save "
                "as .json, which holds any name."
            )


IDENTIFIER = NameRule(
    r"[A-Za-z_][A-Za-z0-9_]*",
    "be ASCII letters, digits and underscores, and not start with a digit",
)
TRIMMED = NameRule(
    r"(?!\s)[^\x00-\x1f\ufffe\uffff]+(?<!\s)",
    "not be empty, hold control characters, or start or end with a space",
)


def check_names(description: Description, variables: NameRule, states: NameRule) -> None:
    for variable in description.variables:
        variables.check("the variable name", variable.name)
        for state in variable.states:
            states.check(f"{variable.name}'s state", str(state))
    for utility in description.utilities if isinstance(description, NetworkDescription) else ():
        variables.check("the utility name", utility.name)


def annotation_of(description: Description, name: str) -> Annotation:
    return description.notes.variables.get(name) or Annotation()


def table_nodes(network: NetworkDescription) -> list[TableNode]:
    """The nodes of a network in which `write_model` has left nothing but tables."""
    nodes = [node for node in network.nodes if isinstance(node, TableNode)]
    assert len(nodes) == len(network.nodes)
    return nodes


class Listed(NamedTuple):
    """A node as the formats list it that give decisions and utilities the form of a variable."""

    kind: str  # "nature", "decision" or "utility".
    name: str
    states: tuple[State, ...]
    parents: tuple[str, ...]
    table: Floats | None


def listed_nodes(network: NetworkDescription) -> list[Listed]:
    """The tables, decisions and utilities. Weights are multiplied into the utilities' tables."""
    listed = []
    for node in network.nodes:
        assert isinstance(node, TableNode | DecisionNode)
        kind, table = ("nature", node.table) if isinstance(node, TableNode) else ("decision", None)
        listed.append(Listed(kind, node.variable.name, node.variable.states, node.parents, table))
    return listed + [
        Listed("utility", u.name, (), u.parents, u.weighted) for u in network.utilities
    ]


def row_texts(table: Floats, separator: str = " ") -> Iterator[str]:
    """Each row along the last axis, in the shortest digits that read back exactly."""
    rows = table.reshape(-1, table.shape[-1] if table.ndim else 1)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        for row in rows[start : start + _ROWS_AT_ONCE].tolist():
            yield separator.join(map(repr, row))


def keyed_rows(table: Floats, keys: Sequence[Sequence[str]]) -> Iterator[tuple[str, str]]:
    """Each row with its key, the first parent fastest, which some readers rely on."""
    turned = table.transpose(*range(len(keys))[::-1], len(keys))
    for key, row in zip(product(*keys[::-1]), row_texts(turned, ", "), strict=True):
        yield ", ".join(key[::-1]), row


def number_text(number: float) -> str:
    """A coordinate or a bound, without a needless `.0`."""
    return repr(float(number)).removesuffix(".0")


def point_text(position: tuple[float, float]) -> str:
    return f"({number_text(position[0])}, {number_text(position[1])})"
