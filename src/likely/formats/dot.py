"""Graphviz DOT: a model's graph, without its numbers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NoReturn

from likely.formats.files import FilePath
from likely.formats.source import Source
from likely.formats.writing import annotation_of
from likely.structure.descriptions import MarkovDescription, NetworkDescription

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "&": "&amp;"})


def read(path: FilePath, text: str) -> NoReturn:
    raise Source(path, text).error(0, "A DOT file holds a graph, but no probabilities to load.")


def write(model: NetworkDescription | MarkovDescription) -> Iterator[str]:
    shapes = dict.fromkeys(model.variables.names, "")
    if isinstance(model, NetworkDescription):
        kind, arrow = "digraph", "->"
        edges = [(parent, node.variable.name) for node in model.nodes for parent in node.parents]
        edges += [
            (parent, utility.name) for utility in model.utilities for parent in utility.parents
        ]
        shapes |= {model.variables.names[decision]: "box" for decision in model.decisions}
        shapes |= {utility.name: "diamond" for utility in model.utilities}
    else:
        kind, arrow = "graph", "--"
        scopes = [sorted(potential.scope) for potential in model.potentials]
        edges = list(dict.fromkeys(pair for scope in scopes for pair in combinations(scope, 2)))
    yield f"{kind} {_quoted(model.notes.title)} {{" if model.notes.title else f"{kind} {{"
    for name, shape in shapes.items():
        annotation = annotation_of(model, name)
        texts = {"label": annotation.title, "tooltip": annotation.description, "shape": shape}
        if annotation.position:
            texts["pos"] = f"{annotation.position[0]:g},{-annotation.position[1]:g}"
        attributes = ", ".join(f"{key}={_quoted(text)}" for key, text in texts.items() if text)
        yield f"  {_quoted(name)} [{attributes}];" if attributes else f"  {_quoted(name)};"
    yield from (f"  {_quoted(tail)} {arrow} {_quoted(head)};" for tail, head in edges)
    yield "}"


def _quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'
