"""Our own JSON, which holds every model exactly. `model.schema.json` is its schema."""

from __future__ import annotations

import json
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError, listing
from likely.formats import densities, ranges
from likely.formats.files import FilePath
from likely.formats.records import Record, parse
from likely.formats.source import InvalidModelFile
from likely.formats.writing import annotation_of, row_texts
from likely.structure.descriptions import (
    Annotation,
    Description,
    JointDescription,
    MarkovDescription,
    NetworkDescription,
    Notes,
    Potential,
)
from likely.structure.fuzzy.controllers import ControllerDescription
from likely.structure.laws import DensityNode, continuous_parent
from likely.structure.nodes import (
    DecisionNode,
    FormulaNode,
    LookupNode,
    Node,
    NoisyMaxNode,
    RangedNode,
    TableNode,
    UtilityNode,
    check_table_size,
)
from likely.structure.ranges import RangedJointDescription
from likely.structure.variables import Variable, Variables, checked_variable

VERSION = 1
_MODEL_KINDS = {
    NetworkDescription: "network",
    JointDescription: "joint",
    RangedJointDescription: "ranged_joint",
    MarkovDescription: "markov",
    ControllerDescription: "controller",
}


def read(path: FilePath, text: str) -> Description | ControllerDescription:
    document = parse(str(path), text)
    if "cpds" in document.fields and "format" not in document.fields:
        return densities.read_gaussian(document)
    _check_header(document)
    kind = document.take("kind", str)
    if kind not in _MODEL_KINDS.values():
        raise document.error(f"The kind {kind!r} is none of {listing(_MODEL_KINDS.values())}.")
    if kind == "controller":
        from likely.formats.controllers import native

        return native.read(document)
    try:
        records = document.records("variables")
        variables, notes = _read_variables(document, records)
        description = _read_model(kind, document, records, Variables(variables), notes)
    except ModelError as error:
        raise InvalidModelFile(f"{path}: {error}", error.variable) from None
    for record in (document, *records):
        record.finish()
    return description


def _check_header(document: Record) -> None:
    if document.fields.get("format") != "likely":
        what = 'This JSON lacks "format": "likely", so it is not one of our model files.'
        raise Record(f"{document.place}, line 1", {}).error(what)
    document.take("format", str)
    document.take("$schema", str, "")
    version = document.take("version", int)
    if not 1 <= version <= VERSION:
        advice = " Upgrade likely to open it." if version > VERSION else ""
        raise document.error(
            f"The file has version {version} of the format, and this release reads up to version "
            f"{VERSION}.{advice}"
        )


def _read_variables(document: Record, records: Sequence[Record]) -> tuple[list[Variable], Notes]:
    variables = []
    annotations: dict[str, Annotation] = {}
    for record in records:
        name = record.take("name", str)
        record.place = f"{document.place}, variable {name!r}"
        if record.fields.get("kind") == densities.KIND and document.fields.get("kind") == "network":
            variables.append(densities.continuous_variable(name))
        else:
            variables.append(checked_variable(name, record.take("states", list)))
        annotations |= _read_annotation(name, record)
    title, description = document.take("title", str, ""), document.take("description", str, "")
    return variables, Notes(title, description, annotations)


def _read_annotation(name: str, record: Record) -> dict[str, Annotation]:
    title, description = record.take("title", str, ""), record.take("description", str, "")
    annotation = Annotation(title, description, _read_position(record))
    return {name: annotation} if annotation != Annotation() else {}


def _read_position(record: Record) -> tuple[float, float] | None:
    if not (position := record.take("position", list, [])):
        return None
    x, y = record.table("position", [position], [2]).tolist()
    if not (abs(x) < 1e15 and abs(y) < 1e15):
        raise record.error(f"The position {position} is out of range.")
    return x, y


def _read_model(
    kind: str, document: Record, records: Sequence[Record], variables: Variables, notes: Notes
) -> Description:
    if kind == "network":
        pairs = zip(records, variables, strict=True)
        nodes = [_read_node(*pair, variables) for pair in pairs]
        return NetworkDescription(nodes, *_read_utilities(document, variables, notes))
    if kind == "ranged_joint":
        return ranges.read_joint(document, variables, notes)
    if kind == "joint":
        table = document.table(
            "table", document.take("table", list), _sizes(variables, variables.names)
        )
        return JointDescription(variables, table, notes)
    potentials = []
    for record in document.records("potentials"):
        scope = record.texts("scope")
        table = record.table("table", record.take("table", list), _sizes(variables, scope))
        potentials.append(Potential(scope, table))
        record.finish()
    return MarkovDescription(variables, potentials, notes)


def _read_utilities(
    document: Record, variables: Variables, notes: Notes
) -> tuple[Notes, list[UtilityNode]]:
    utilities, annotations = [], dict(notes.variables)
    for record in document.records("utilities", optional=True):
        name = record.take("name", str)
        record.place = f"{document.place}, utility {name!r}"
        parents = record.texts("parents")
        table = record.table("table", record.take("table", list), _sizes(variables, parents))
        utilities.append(UtilityNode(name, parents, table, record.number("weight", 1)))
        annotations |= _read_annotation(name, record)
        record.finish()
    return replace(notes, variables=annotations), utilities


def _sizes(variables: Variables, names: Sequence[str]) -> list[int]:
    return [len(variables.named(name, ModelError).states) for name in names]


def _read_node(record: Record, variable: Variable, variables: Variables) -> Node:
    kind, parents = record.take("kind", str), record.texts("parents")
    sizes, width = _sizes(variables, parents), len(variable.states)
    if kind == densities.KIND:
        return densities.read_node(record, variable, parents)
    if kind != "formula" and 0 in sizes:
        raise continuous_parent(variable.name, parents[sizes.index(0)])
    if kind == "table":
        table = record.table("table", record.take("table", list), [*sizes, width])
        return TableNode(variable, parents, table)
    if kind in ranges.KINDS:
        named = [variables.named(parent) for parent in parents]
        return ranges.read_node(kind, record, variable, named)
    if kind == "decision":
        return DecisionNode(variable, parents)
    if kind == "formula":
        return FormulaNode(variable, parents, record.take("formula", str))
    if kind == "lookup":
        check_table_size(f"{record.place}: The table", sizes)
        outcomes = [variable.index(state, ModelError) for state in record.take("outcomes", list)]
        if len(outcomes) != math.prod(sizes):
            raise record.error(f"Expected {math.prod(sizes):,} outcomes, found {len(outcomes):,}.")
        return LookupNode(variable, parents, np.array(outcomes).reshape(sizes))
    if kind == "noisy_max":
        listed = record.take("links", list)
        if len(listed) != len(parents):
            raise record.error(f"Expected a link for each parent, found {len(listed)}.")
        pairs = zip(listed, sizes, strict=True)
        links = tuple([record.table("links", rows, [size, width]) for rows, size in pairs])
        leak = record.table("leak", [record.take("leak", list)], [width])
        return NoisyMaxNode(variable, parents, links, leak)
    raise record.error(
        f"The kind {kind!r} is none of table, lookup, formula, noisy_max, decision, continuous, "
        f"{listing(ranges.KINDS)}."
    )


def read_names(place: str, text: str) -> tuple[list[Variable], Notes]:
    """The variables and notes in what `names_text` wrote."""
    document = parse(place, text)
    try:
        variables, notes = _read_variables(document, document.records("variables"))
        return list(Variables(variables)), notes
    except ModelError as error:
        raise InvalidModelFile(f"{place}: {error}") from None


def names_text(model: Description) -> str:
    """A model without its numbers, as one line of ASCII."""
    variables = [_variable_fields(model, variable) for variable in model.variables]
    return json.dumps({**_note_fields(model.notes), "variables": variables})


def write(model: Description | ControllerDescription) -> Iterator[str]:
    document = {"format": "likely", "version": VERSION, "kind": _MODEL_KINDS[type(model)]}
    if isinstance(model, ControllerDescription):
        from likely.formats.controllers import native

        return _lines(document | native.fields(model), "", "", "")
    variables = [_variable_fields(model, variable) for variable in model.variables]
    document |= {**_note_fields(model.notes), "variables": variables}
    if isinstance(model, NetworkDescription):
        for fields, node in zip(variables, model.nodes, strict=True):
            fields.update(_node_fields(node))
        if model.utilities:
            document["utilities"] = [_utility_fields(model, each) for each in model.utilities]
    elif isinstance(model, RangedJointDescription):
        document |= ranges.joint_fields(model)
    elif isinstance(model, JointDescription):
        document["table"] = model.table
    else:
        document["potentials"] = [{"scope": p.scope, "table": p.table} for p in model.potentials]
    return _lines(document, "", "", "")


def _note_fields(notes: Notes | Annotation) -> dict[str, Any]:
    fields = {"title": notes.title, "description": notes.description}
    return {key: text for key, text in fields.items() if text}


def _annotation_fields(model: Description, name: str) -> dict[str, Any]:
    annotation = annotation_of(model, name)
    position = {"position": tuple(map(float, annotation.position))} if annotation.position else {}
    return _note_fields(annotation) | position


def _variable_fields(model: Description, variable: Variable) -> dict[str, Any]:
    name = variable.name
    states = {"states": variable.states} if variable.states else {}
    return {"name": name, **states, **_annotation_fields(model, name)}


def _utility_fields(model: Description, utility: UtilityNode) -> dict[str, Any]:
    fields = {"name": utility.name, **_annotation_fields(model, utility.name)}
    weight = {"weight": utility.weight} if utility.weight != 1 else {}
    return fields | {"parents": utility.parents, **weight, "table": utility.table}


def _node_fields(node: Node) -> dict[str, Any]:
    if isinstance(node, TableNode):
        return {"kind": "table", "parents": node.parents, "table": node.table}
    if isinstance(node, DensityNode):
        return densities.node_fields(node)
    if isinstance(node, RangedNode):
        return ranges.node_fields(node)
    if isinstance(node, DecisionNode):
        return {"kind": "decision", "parents": node.parents}
    if isinstance(node, FormulaNode):
        return {"kind": "formula", "parents": node.parents, "formula": node.formula}
    if isinstance(node, LookupNode):
        outcomes = tuple([node.variable.states[outcome] for outcome in node.outcomes.flat])
        return {"kind": "lookup", "parents": node.parents, "outcomes": outcomes}
    leak = tuple(node.leak.tolist())
    return {"kind": "noisy_max", "parents": node.parents, "links": list(node.links), "leak": leak}


def _lines(value: object, indent: str, label: str, comma: str) -> Iterator[str]:
    """JSON with a line for each field, list item and table row. A tuple stays on one line."""
    if isinstance(value, np.ndarray):
        yield from _table_lines(value, indent, label, comma)
    elif isinstance(value, dict | list):
        is_object = isinstance(value, dict)
        items = value.items() if isinstance(value, dict) else [("", item) for item in value]
        yield f"{indent}{label}{'{' if is_object else '['}"
        for number, (key, item) in enumerate(items, 1):
            yield from _lines(
                item, f"{indent}  ", key and f'"{key}": ', "," * (number < len(value))
            )
        yield f"{indent}{'}' if is_object else ']'}{comma}"
    else:
        yield f"{indent}{label}{json.dumps(value, ensure_ascii=False)}{comma}"


def _table_lines(table: Floats, indent: str, label: str, comma: str) -> Iterator[str]:
    count = math.prod(table.shape[:-1])
    yield f"{indent}{label}["
    for number, row in enumerate(row_texts(table, ", "), 1):
        yield f"{indent}  [{row}]{',' * (number < count)}"
    yield f"{indent}]{comma}"
