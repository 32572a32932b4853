"""Microsoft's DSC, as bnlearn and GeNIe write it. Rows are keyed by the positions of states."""

from __future__ import annotations

import re
from collections.abc import Iterator

from likely.formats.bif import declare_states
from likely.formats.braces import BracedSource, Span, Syntax, quoted
from likely.formats.drafts import Draft
from likely.formats.files import FilePath
from likely.formats.rows import RowReader
from likely.formats.source import position_in
from likely.formats.writing import (
    TRIMMED,
    NameRule,
    annotation_of,
    check_names,
    keyed_rows,
    point_text,
    row_texts,
    table_nodes,
)
from likely.structure.descriptions import NetworkDescription

_SYNTAX = Syntax("//", escapes=True)
_HEADER = re.compile(r'\s*belief\s+network\s*("\d+")?')
_NODE = re.compile(r"node\s+(\S+)\s*")
_TYPE = re.compile(r"\s*discrete\s*\[\s*(\d{1,9})\s*\][\s=]*")
_NAMES = NameRule(r"[A-Za-z0-9_.-]+", "be ASCII letters, digits, underscores, dots and hyphens")


def read(path: FilePath, text: str) -> NetworkDescription:
    source = BracedSource(path, text, _SYNTAX)
    header = _HEADER.match(source.text)
    if not header:
        raise source.expected(0, 'belief network "name"', source.text)
    draft = Draft(source)
    draft.title = source.phrase(header[1] or "")
    tables = []
    for at, head, inside in source.entries((header.end(), len(source.text))):
        if inside and head.startswith("probability"):
            tables.append((at, head, inside))
        elif inside and (node := _NODE.fullmatch(head)):
            _read_node(source, draft, at, source.phrase(node[1]), inside)
        elif not (inside and head.strip() in ("", "properties")):
            raise source.expected(at, "a node or probability block", head)
    RowReader(source, draft, keyed_by_name=False).read(tables)
    return draft.finish()


def _read_node(source: BracedSource, draft: Draft, at: int, name: str, inside: Span) -> None:
    fields = source.fields(source.entries(inside), once=("type",))
    place, kind, states = fields.get("type", (at, "", None))
    if kind.strip().startswith("continuous"):
        raise source.unsupported(place, f"{name} is a continuous variable")
    match = _TYPE.fullmatch(kind)
    if not (match and states):
        raise source.expected(place, "type : discrete [ n ] = { states }", kind)
    declare_states(source, draft, at, name, int(match[1]), source.text[states[0] : states[1]])
    if len(fields) > 1:
        title, description = source.text_of(fields, "name"), source.text_of(fields, "description")
        position = position_in(fields["position"][1]) if "position" in fields else None
        draft.annotate(name, title, description, position)


def write(network: NetworkDescription) -> Iterator[str]:
    check_names(network, _NAMES, TRIMMED)
    yield f"belief network {quoted(network.notes.title or 'unknown')}"
    for variable in network.variables:
        states = ", ".join(quoted(str(state)) for state in variable.states)
        annotation = annotation_of(network, variable.name)
        yield f"node {variable.name} {{"
        yield f"  type : discrete [ {len(variable.states)} ] = {{ {states} }};"
        if annotation.title:
            yield f"  name : {quoted(annotation.title)};"
        if annotation.description:
            yield f"  description : {quoted(annotation.description)};"
        if annotation.position:
            yield f"  position : {point_text(annotation.position)};"
        yield "}"
    for node in table_nodes(network):
        given = f" | {', '.join(node.parents)}" if node.parents else ""
        yield f"probability ( {node.variable.name}{given} ) {{"
        if node.parents:
            keys = [list(map(str, range(size))) for size in node.table.shape[:-1]]
            yield from (f"  ({key}) : {row};" for key, row in keyed_rows(node.table, keys))
        else:
            yield f"   {next(row_texts(node.table, ', '))};"
        yield "}"
