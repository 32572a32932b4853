"""BIF, in the dialects of bnlearn, JavaBayes, aGrUM, pgmpy and the Hebrew University repository."""

from __future__ import annotations

import re
from collections.abc import Iterator

from likely.formats.braces import BracedSource, Span, Syntax
from likely.formats.drafts import Draft
from likely.formats.files import FilePath
from likely.formats.properties import Properties, escaped, note_properties, unescaped
from likely.formats.rows import RowReader, statements
from likely.formats.writing import (
    NameRule,
    annotation_of,
    check_names,
    keyed_rows,
    row_texts,
    table_nodes,
)
from likely.structure.descriptions import Annotation, NetworkDescription

_SYNTAX = Syntax("//", escapes=False)
_KEYWORD = re.compile(r"(?:(probability)|(variable)|network)\b", re.IGNORECASE)
_TYPE = re.compile(r"type\s+discrete\s*\[\s*(\d{1,9})\s*\]\s*", re.IGNORECASE)
_ONLY_TYPE = re.compile(rf"\s*{_TYPE.pattern}\{{([^{{}};]*)\}}[\s;]*")
_BARE = re.compile(r'(?!.*/[/*])[^\s"(){},;|]+')
_NAMES = NameRule(r'[^"\x00-\x1f]+', "not be empty, or hold a double quote or a control character")


def read(path: FilePath, text: str) -> NetworkDescription:
    source = BracedSource(path, text, _SYNTAX)
    draft = Draft(source)
    tables = []
    for at, head, inside in source.entries(source.whole):
        keyword = _KEYWORD.match(head)
        if not (keyword and inside):
            raise source.expected(at, "a network, variable or probability block", head)
        if keyword[1]:
            tables.append((at, head, inside))
        elif keyword[2]:
            _read_variable(source, draft, at, source.phrase(head[keyword.end() :]), inside)
        else:
            _read_network(source, draft, source.phrase(head[keyword.end() :]), inside)
    RowReader(source, draft, keyed_by_name=True).read(tables)
    return draft.finish()


def _read_network(source: BracedSource, draft: Draft, name: str, inside: Span) -> None:
    properties = Properties()
    for at, head, _ in statements(source, inside):
        if not head.startswith("property"):
            raise source.expected(at, "a property of the network", head)
        properties.add(source.phrase(head.removeprefix("property")))
    draft.title = unescaped(properties.title or name)
    draft.description = unescaped(properties.description)


def _read_variable(source: BracedSource, draft: Draft, at: int, name: str, inside: Span) -> None:
    if match := _ONLY_TYPE.fullmatch(source.text, *inside):
        declare_states(source, draft, at, name, int(match[1]), match[2])
        return
    properties, typed = Properties(), False
    for place, head, block in statements(source, inside):
        if head.startswith("property"):
            properties.add(source.phrase(head.removeprefix("property")))
        elif block and (match := _TYPE.fullmatch(head)):
            declare_states(source, draft, at, name, int(match[1]), source.text[block[0] : block[1]])
            typed = True
        elif head.split()[:2] == ["type", "continuous"]:
            raise source.unsupported(place, f"{name} is a continuous variable")
        else:
            raise source.expected(place, "type discrete [ n ] { states } or a property", head)
    if not typed:
        raise source.error(at, f"{name} has no line type discrete [ n ] {{ states }}.")
    title, description = unescaped(properties.title), unescaped(properties.description)
    draft.annotate(name, title, description, properties.position)


def declare_states(
    source: BracedSource, draft: Draft, at: int, name: str, count: int, text: str
) -> None:
    """Declare a variable from its number of states and their list, which must agree."""
    states = source.names(text, lambda words: len(words) == count)
    if len(states) != count:
        raise source.invalid(at, f"{name} declares {count} states, but lists {len(states)}.")
    draft.declare(at, name, states)


def write(network: NetworkDescription) -> Iterator[str]:
    check_names(network, _NAMES, _NAMES)
    notes = network.notes
    plain = notes.title.isascii() and notes.title.isidentifier()
    yield f"network {notes.title if plain else 'unknown'} {{"
    yield from _properties(Annotation("" if plain else notes.title, notes.description))
    yield "}"
    states = [[_word(str(state)) for state in variable.states] for variable in network.variables]
    for name, labels in zip(network.variables.names, states, strict=True):
        yield f"variable {_word(name)} {{"
        yield f"  type discrete [ {len(labels)} ] {{ {', '.join(labels)} }};"
        yield from _properties(annotation_of(network, name))
        yield "}"
    for node, parents in zip(table_nodes(network), network.parents, strict=True):
        given = f" | {', '.join(map(_word, node.parents))}" if parents else ""
        yield f"probability ( {_word(node.variable.name)}{given} ) {{"
        if parents:
            for key, row in keyed_rows(node.table, [states[parent] for parent in parents]):
                yield f"  ({key}) {row};"
        else:
            yield f"  table {next(row_texts(node.table, ', '))};"
        yield "}"


def _properties(annotation: Annotation) -> Iterator[str]:
    for key, value in note_properties(annotation):
        yield f'  property {key} = "{escaped(value)}";'


def _word(name: str) -> str:
    return name if _BARE.fullmatch(name) else f'"{name}"'
