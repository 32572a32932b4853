"""The size and place of each node's card."""

from __future__ import annotations

import unicodedata
from itertools import combinations
from typing import Any

from likely.explorer.schemas import Arc, Layout, Node, Outline
from likely.views.layout import layered

# graph.css lays a card out with the same lengths.
_HEAD, _ROW, _FOOT = 27, 20, 6
_BESIDE_NAME, _BESIDE_STATE = 42, 112
_NARROWEST, _WIDEST = 150, 380
_MOST_IN_A_CLIQUE = 5


def layout_of(model: Any, outline: Outline) -> Layout:
    nodes = outline.nodes
    sizes = [_size(node) for node in nodes]
    positions = {node.name: at for at, node in enumerate(nodes)}
    if outline.kind == "Markov network":
        arcs = _links(
            [sorted(map(positions.__getitem__, p.scope)) for p in model._source.potentials]
        )
    else:
        arcs = [(positions[parent], at) for at, node in enumerate(nodes) for parent in node.parents]
    notes = [model.notes.variables.get(node.name) for node in nodes]
    drawing = layered(sizes, arcs, [note.position if note else None for note in notes])
    return Layout(
        boxes=[
            (round(x - width / 2), round(y - height / 2), width, height)
            for (x, y), (width, height) in zip(drawing.centres, sizes, strict=True)
        ],
        arcs=[Arc(ends=ends, points=path) for ends, path in zip(arcs, drawing.arcs, strict=True)],
    )


def _links(scopes: list[list[int]]) -> list[tuple[int, int]]:
    """Variables that share a potential are linked. In a wide one, each is linked to its last."""
    links: set[tuple[int, int]] = set()
    for scope in scopes:
        is_small = len(scope) <= _MOST_IN_A_CLIQUE
        links.update(combinations(scope, 2) if is_small else ((v, scope[-1]) for v in scope[:-1]))
    return sorted(links)


def _size(node: Node) -> tuple[float, float]:
    states = (_length(state) * 12 + _BESIDE_STATE for state in node.states)
    width = max(_NARROWEST, _length(node.name) * 13.5 + _BESIDE_NAME, *states)
    return round(min(width, _WIDEST)), _HEAD + _ROW * max(len(node.states), 1) + _FOOT


def _length(text: str) -> float:
    """In ems, in a wide font: the browser's own is not known here."""
    return sum(
        1.0
        if letter in "mwMW" or unicodedata.east_asian_width(letter) in "WF"
        else 0.72
        if letter.isupper()
        else 0.6
        for letter in text
    )
