"""XMLBIF 0.2 and 0.3, as JavaBayes, Weka, aGrUM, pgmpy and others write it."""

from __future__ import annotations

from collections.abc import Iterator

from likely.arrays import Floats
from likely.formats.drafts import Draft, Family
from likely.formats.files import FilePath
from likely.formats.markup import Element, XmlSource, escaped
from likely.formats.properties import Properties, note_properties
from likely.formats.rows import Key, add_row, child_slowest, keyed_node
from likely.formats.writing import TRIMMED, annotation_of, check_names, listed_nodes, row_texts
from likely.structure.descriptions import Annotation, NetworkDescription


def read(path: FilePath, text: str) -> NetworkDescription:
    source = XmlSource(path, text, "BIF")
    network = source.one(source.root, "NETWORK")
    draft = Draft(source)
    properties = _properties(network)
    draft.title = properties.title or network.text_of("name")
    draft.description = properties.description
    for variable in network.all("variable"):
        _read_variable(source, draft, variable)
    for definition in network.all("definition", "probability"):
        names = [name.text for name in (source.one(definition, "FOR"), *definition.all("given"))]
        kind, earlier = draft.kinds.get(names[0]), draft.nodes.get(names[0])
        if kind == "decision" and earlier and list(earlier.parents) == names[1:]:
            continue  # Saying the same twice is harmless.
        family = draft.family(definition.line, names)
        if kind == "decision":
            draft.add_decision(family)
            continue
        if kind is None and definition.all("entry", "default"):
            _read_entries(source, draft, family, definition)
            continue
        table = source.one(definition, "TABLE")
        numbers = source.numbers_in(table)
        if kind == "utility":
            draft.add_utility(table.line, family, numbers)
        elif definition.tag == "probability" and len(numbers) == family.rows * family.shape[-1]:
            draft.reserve(family)
            draft.add(family.node(child_slowest(numbers, family)))  # The order of version 0.2.
        else:
            draft.add_table(table.line, family, numbers)
    return draft.finish()


def _properties(element: Element) -> Properties:
    properties = Properties()
    for child in element.all("property"):
        properties.add(child.text)
    return properties


def _read_variable(source: XmlSource, draft: Draft, variable: Element) -> None:
    name = source.one(variable, "NAME").text
    kind = (variable.attributes.get("type") or variable.text_of("type") or "nature").lower()
    if kind not in ("nature", "chance", "discrete", "decision", "utility"):
        raise source.unsupported(variable.line, f"{name} is a {kind} node")
    states = [state.text for state in variable.all("outcome", "value")]
    draft.declare(variable.line, name, states, kind)
    properties = _properties(variable)
    description = "" if properties.description == name else properties.description
    draft.annotate(name, properties.title, description, properties.position)


def _read_entries(source: XmlSource, draft: Draft, family: Family, definition: Element) -> None:
    """Version 0.2 may list rows one by one, with a default for the others."""
    name = family.child.name
    if definition.all("table"):
        raise source.invalid(definition.line, f"{name} has both a whole table and other entries.")
    rows: dict[Key, Floats] = {}
    for entry in definition.all("entry"):
        labels, at = [value.text for value in entry.all("value")], entry.line
        draft.check_count(at, f"The key of this row of {name}", len(labels), len(family.parents))
        key = tuple([draft.state(at, *pair) for pair in zip(family.parents, labels, strict=True)])
        add_row(draft, at, family, rows, key, source.numbers_in(source.one(entry, "TABLE")))
    default = None
    if definition.all("default"):
        table = source.one(source.one(definition, "DEFAULT"), "TABLE")
        default = source.numbers_in(table)
        draft.check_count(table.line, f"The default of {name}", len(default), family.shape[-1])
    draft.add(keyed_node(draft, family, rows, default))


def write(network: NetworkDescription) -> Iterator[str]:
    check_names(network, TRIMMED, TRIMMED)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<BIF VERSION="0.3">\n<NETWORK>'
    yield f"  <NAME>{escaped(network.notes.title or 'unknown')}</NAME>"
    yield from _property_lines(Annotation(description=network.notes.description), "  ")
    nodes = listed_nodes(network)
    for node in nodes:
        yield f'  <VARIABLE TYPE="{node.kind}">\n    <NAME>{escaped(node.name)}</NAME>'
        for state in node.states or (0,):  # aGrUM wants one outcome for a utility.
            yield f"    <OUTCOME>{escaped(str(state))}</OUTCOME>"
        yield from _property_lines(annotation_of(network, node.name), "    ")
        yield "  </VARIABLE>"
    for node in nodes:
        yield f"  <DEFINITION>\n    <FOR>{escaped(node.name)}</FOR>"
        yield from (f"    <GIVEN>{escaped(parent)}</GIVEN>" for parent in node.parents)
        if node.table is not None:
            yield "    <TABLE>"
            yield from (f"      {row}" for row in row_texts(node.table))
            yield "    </TABLE>"
        yield "  </DEFINITION>"
    yield "</NETWORK>\n</BIF>"


def _property_lines(annotation: Annotation, indent: str) -> Iterator[str]:
    for key, value in note_properties(annotation):
        yield f"{indent}<PROPERTY>{key} = {escaped(value)}</PROPERTY>"
