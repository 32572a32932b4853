"""The `probability ( child | parents ) { ... }` blocks of BIF and DSC, whose rows have keys."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import product
from operator import eq

import numpy as np

from likely.arrays import Floats
from likely.formats.braces import BracedSource, Entry, Span
from likely.formats.drafts import Draft, Family
from likely.formats.source import parse_numbers
from likely.structure.descriptions import describe_setting
from likely.structure.nodes import MAX_AXES, Node, NoisyMaxNode, TableNode
from likely.structure.variables import State, Variable

_HEAD = re.compile(r"probability\s*\((.*)\)\s*", re.DOTALL | re.IGNORECASE)
_ROW = re.compile(r"(?:\((.*)\)|(table|default)\b)?\s*:?(.*)", re.DOTALL | re.IGNORECASE)
_FUNCTION = re.compile(r"(?:property\s+)?function\b[\s=:]*(.*)", re.DOTALL | re.IGNORECASE)
_AFTER_PROPERTY = re.compile(r"\n[ \t]*(?=(?:property|type|table|default)\b|\()")

Key = tuple[int, ...]


def statements(source: BracedSource, span: Span) -> Iterator[Entry]:
    """The entries of a block, where a property may end with its line instead of a semicolon."""
    for at, head, inside in source.entries(span):
        start = 0
        if head.startswith("property"):
            for gap in _AFTER_PROPERTY.finditer(head):
                yield at + start, head[start : gap.start()], None
                start = gap.end()
        yield at + start, head[start:], inside


class RowReader:
    """Adds each block to a draft. Keys are the names of states, or else their positions."""

    def __init__(self, source: BracedSource, draft: Draft, keyed_by_name: bool) -> None:
        self._source = source
        self._draft = draft
        self._keyed_by_name = keyed_by_name

    def read(self, blocks: Sequence[tuple[int, str, Span]]) -> None:
        for at, head, inside in blocks:
            family = self._family(at, head)
            table = self._regular_table(family, inside)
            if table is None:
                self._read_statements(family, inside)
            else:
                self._draft.reserve(family)
                self._draft.add(family.node(table))
        _put_strongest_first(self._draft)

    def _family(self, at: int, head: str) -> Family:
        match = _HEAD.fullmatch(head)
        child, bar, parents = match[1].partition("|") if match else ("", "", "")
        names = self._source.names(child, self._are_known)
        if not names or (bar and len(names) > 1):
            raise self._source.expected(at, "probability ( child | parents )", head)
        if bar:
            names += self._source.names(parents, self._are_known)
        return self._draft.family(at, names)

    def _are_known(self, names: list[str]) -> bool:
        return self._draft.variables.keys() >= set(names)

    def _regular_table(self, family: Family, inside: Span) -> Floats | None:
        """The table, if the block holds just its rows, in either of the two usual orders."""
        text = self._source.text[inside[0] : inside[1]].replace(",", " ").replace(";", " ; ")
        shape, depth = family.shape, len(family.parents)
        if not depth:
            words = text.split()
            regular = len(words) == shape[0] + 2 and words[0] == "table" and words[-1] == ";"
            return parse_numbers(words[1:-1]) if regular else None
        grid = _split_grid(text if self._keyed_by_name else text.replace(":", " "), family)
        if grid is None:
            return None
        columns, numbers = grid
        if strings := self._source.strings:
            columns = [list(map(strings.get, column, column)) for column in columns]
        keys: list[Sequence[State]] = [parent.states for parent in family.parents]
        if not self._keyed_by_name:
            keys = [tuple(map(str, range(size))) for size in shape[:-1]]
        if depth == 1:
            return numbers.reshape(shape) if tuple(columns[0]) == keys[0] else None
        if _is_product(columns[::-1], keys[::-1]):
            return numbers.reshape(*shape[-2::-1], -1).transpose(*range(depth)[::-1], depth)
        return numbers.reshape(shape) if _is_product(columns, keys) else None

    def _read_statements(self, family: Family, inside: Span) -> None:
        rows: dict[Key, Floats] = {}
        unkeyed: dict[str, Floats] = {}
        noisy = False
        for at, head, block in statements(self._source, inside):
            if function := _FUNCTION.match(self._source.phrase(head)):
                noisy = self._is_max(at, family, function[1].strip())
            elif not head.startswith("property"):
                if block:
                    raise self._source.expected(at, f"a row of {family.child.name}", head + "{")
                self._read_row(at, head, family, rows, unkeyed)
        if "table" in unkeyed:
            if rows or len(unkeyed) > 1 or (noisy and family.parents):
                raise self._source.invalid(
                    family.at, f"{family.child.name} has both a whole table and other entries."
                )
            self._draft.add(family.node(child_slowest(unkeyed["table"], family)))
        elif noisy and family.parents:
            self._draft.add(self._noisy_max(family, rows))
        else:
            self._draft.add(keyed_node(self._draft, family, rows, unkeyed.get("default")))

    def _is_max(self, at: int, family: Family, function: str) -> bool:
        if function.lower() != "max":
            raise self._source.unsupported(at, f"{family.child.name} has the function {function!r}")
        return True

    def _read_row(
        self,
        at: int,
        head: str,
        family: Family,
        rows: dict[Key, Floats],
        unkeyed: dict[str, Floats],
    ) -> None:
        match = _ROW.match(head)
        assert match  # Every part of the pattern is optional.
        name = family.child.name
        numbers = self._source.numbers(at, match[3].replace(",", " ").split())
        if match[1] is not None:
            key = self._key(at, family, match[1])
            add_row(self._draft, at, family, rows, key, numbers)
            return
        if family.parents and not match[2]:
            raise self._source.expected(at, f"a row of {name} with its key in brackets", head)
        keyword = (match[2] or "table").lower()
        if keyword in unkeyed:
            raise self._source.invalid(at, f"{name} has a second {keyword} here.")
        wanted = self._draft.reserve(family) if keyword == "table" else family.shape[-1]
        self._draft.check_count(at, f"The {keyword} of {name}", len(numbers), wanted)
        unkeyed[keyword] = numbers

    def _key(self, at: int, family: Family, text: str) -> Key:
        parents = family.parents
        labels = self._source.names(text, lambda words: len(words) == len(parents))
        what = f"The key of this row of {family.child.name}"
        self._draft.check_count(at, what, len(labels), len(parents))
        if self._keyed_by_name:
            return tuple(
                [self._draft.state(at, p, s) for p, s in zip(parents, labels, strict=True)]
            )
        key = tuple([self._source.count(at, label, "a state's position") for label in labels])
        for parent, position in zip(parents, key, strict=True):
            if position >= len(parent.states):
                wanted = f"a position from 0 to {len(parent.states) - 1} for {parent.name}"
                raise self._source.expected(at, wanted, str(position))
        return key

    def _noisy_max(self, family: Family, rows: dict[Key, Floats]) -> NoisyMaxNode:
        """The row of first states is the leak; each other row is what one cause does alone."""
        name, quiet = family.child.name, (0,) * len(family.parents)

        def row(key: Key) -> Floats:
            if key not in rows:
                setting = _setting(family, key)
                raise self._source.invalid(family.at, f"{name} has no row for {setting}.")
            return rows.pop(key)

        leak, absent = row(quiet), np.eye(1, family.shape[-1])[0]
        links = [
            np.array([absent, *[row((*quiet[:i], s, *quiet[i + 1 :])) for s in range(1, size)]])
            for i, size in enumerate(family.shape[:-1])
        ]
        if rows:
            raise self._source.invalid(
                family.at,
                f"{name} is a noisy-MAX node, so a row may have one cause only; found "
                f"{_setting(family, next(iter(rows)))}.",
            )
        return NoisyMaxNode(family.child, family.parent_names, tuple(links), leak)


def _split_grid(text: str, family: Family) -> tuple[list[list[str]], Floats] | None:
    """The columns of the keys, and all the numbers, if each row of the table is there in full.

    Such rows form a grid of words, which can be checked and converted a column at a time.
    """
    words = text.replace("(", "( ").replace(")", " ) ").split()
    depth, width, rows = len(family.parents), family.shape[-1], family.rows
    stride = depth + width + 3
    if depth >= MAX_AXES or len(words) != rows * stride:
        return None
    for column, mark in ((0, "("), (depth + 1, ")"), (stride - 1, ";")):
        if words[column::stride].count(mark) != rows:
            return None
    columns = [words[column::stride] for column in range(1, depth + 1)]
    del words[stride - 1 :: stride]
    for length in range(stride - 1, width, -1):
        del words[::length]
    numbers = parse_numbers(words)
    return None if numbers is None else (columns, numbers)


def _is_product(columns: Sequence[Sequence[str]], keys: Sequence[Sequence[State]]) -> bool:
    return all(map(eq, zip(*columns), product(*keys)))  # noqa: B905 - equal by construction


def child_slowest(numbers: Floats, family: Family) -> Floats:
    """A table from numbers that run slowest over the child."""
    return numbers.reshape(family.shape[-1], -1).T.reshape(family.shape)


def add_row(
    draft: Draft, at: int, family: Family, rows: dict[Key, Floats], key: Key, numbers: Floats
) -> None:
    name = family.child.name
    if key in rows:
        raise draft.source.invalid(at, f"{name} has a second row for {_setting(family, key)}.")
    draft.check_count(at, f"This row of {name}", len(numbers), family.shape[-1])
    rows[key] = numbers


def keyed_node(
    draft: Draft, family: Family, rows: dict[Key, Floats], default: Floats | None
) -> TableNode:
    """A node from its listed rows, and a default for all others."""
    count = draft.reserve(family) // family.shape[-1]
    if default is None and len(rows) < count:
        keys = product(*map(range, family.shape[:-1]))
        missing = next(row for row, key in enumerate(keys) if key not in rows)
        what = f"row for {describe_setting(family.parents, missing)}" if family.parents else "table"
        raise draft.source.invalid(family.at, f"{family.child.name} has no {what}.")
    table = np.empty(family.shape)
    if default is not None:
        table[...] = default
    for key, numbers in rows.items():
        table[key] = numbers
    return family.node(table)


def _setting(family: Family, key: Key) -> str:
    pairs = zip(family.parents, key, strict=True)
    return ", ".join(f"{parent.name} = {parent.states[state]}" for parent, state in pairs)


def _put_strongest_first(draft: Draft) -> None:
    """Reverse the states of noisy-MAX nodes, which these formats list from absent upwards."""
    noisy = {name for name, node in draft.nodes.items() if isinstance(node, NoisyMaxNode)}
    if not noisy:
        return

    def turned(table: Floats, *axes: str) -> Floats:
        return np.flip(table, tuple(axis for axis, name in enumerate(axes) if name in noisy))

    def turned_node(name: str, node: Node) -> Node:
        variable = Variable(name, node.variable.states[:: -1 if name in noisy else 1])
        if isinstance(node, NoisyMaxNode):
            pairs = zip(node.links, node.parents, strict=True)
            links = tuple([turned(link, parent, name) for link, parent in pairs])
            return NoisyMaxNode(variable, node.parents, links, turned(node.leak, name))
        assert isinstance(node, TableNode)
        return TableNode(variable, node.parents, turned(node.table, *node.parents, name))

    draft.nodes = {name: turned_node(name, node) for name, node in draft.nodes.items()}
