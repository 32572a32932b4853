"""GeNIe's XDSL, with its deterministic and noisy-MAX nodes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from likely.arrays import Floats
from likely.formats.drafts import Draft, Family
from likely.formats.equations import add_genie
from likely.formats.files import FilePath
from likely.formats.markup import Element, XmlSource, escaped
from likely.formats.mau import COMBINERS, apply_weights
from likely.formats.source import coordinates
from likely.formats.writing import NameRule, annotation_of, check_names, row_texts
from likely.structure.descriptions import NetworkDescription
from likely.structure.nodes import (
    DecisionNode,
    LookupNode,
    Node,
    NoisyMaxNode,
    TableNode,
    UtilityNode,
)

_OTHER_KINDS = {
    "noisyadder": "a noisy-adder node",
}
_NAMES = NameRule(r"[^\W\d]\w*", "be letters, digits and underscores, and not start with a digit")
_STATES = NameRule(r"\w+", "be letters, digits and underscores")
_HALF_WIDTH, _HALF_HEIGHT = 40, 20
_GRID_COLUMNS = 8


def read(path: FilePath, text: str) -> NetworkDescription:
    source = XmlSource(path, text, "smile")
    for dynamic in source.root.all("dynamic"):
        raise source.unsupported(dynamic.line, "The network has dynamic time slices")
    draft = Draft(source)
    nodes = source.one(source.root, "nodes")
    elements = [element for element in nodes.children if element.tag not in COMBINERS]
    for element in elements:
        _declare(source, draft, element)
    for element in elements:
        parents = [name for listed in element.all("parents") for name in listed.text.split()]
        family = draft.family(element.line, [element.attributes["id"], *parents])
        _READERS[element.tag](source, draft, family, element)
    apply_weights(source, draft, nodes.all(*COMBINERS))
    for extensions in source.root.all("extensions"):
        for genie in extensions.all("genie"):
            _read_notes(draft, genie)
    return draft.finish()


def _declare(source: XmlSource, draft: Draft, element: Element) -> None:
    name = element.attributes.get("id", "")
    if element.tag not in _READERS:
        kind = _OTHER_KINDS.get(element.tag, f"a node of the kind <{element.tag}>")
        raise source.unsupported(element.line, f"{name} is {kind}")
    if "dynamic" in element.attributes:
        raise source.unsupported(element.line, f"{name} belongs to dynamic time slices")
    states = [state.attributes.get("id", "") for state in element.all("state")]
    if not all(states):
        raise source.unsupported(element.line, f"{name} has a state without an id")
    draft.declare(
        element.line, name, states, "continuous" if element.tag == "equation" else element.tag
    )


def _read_table(source: XmlSource, draft: Draft, family: Family, element: Element) -> None:
    table = source.one(element, "probabilities")
    draft.add_table(table.line, family, source.numbers_in(table))


def _read_lookup(source: XmlSource, draft: Draft, family: Family, element: Element) -> None:
    outcomes = source.one(element, "resultingstates")
    draft.add_lookup(outcomes.line, family, outcomes.text.split())


def _read_noisy_max(source: XmlSource, draft: Draft, family: Family, element: Element) -> None:
    """Each parent has a row for each state, in the order that `strengths` gives; then the leak."""
    *sizes, width = family.shape
    name, parameters = family.child.name, source.one(element, "parameters")
    numbers = source.numbers_in(parameters)
    what = f"The list of parameters of {name}"
    draft.check_count(parameters.line, what, len(numbers), (sum(sizes) + 1) * width)
    rows = numbers.reshape(-1, width)
    strengths = [
        source.count(family.at, s, "a strength") for s in element.text_of("strengths").split()
    ]
    strengths = strengths or [state for size in sizes for state in range(size)]
    draft.check_count(family.at, f"The list of strengths of {name}", len(strengths), sum(sizes))
    links = []
    for start, end in pairwise(np.cumsum([0, *sizes])):
        if sorted(strengths[start:end]) != list(range(end - start)):
            message = f"The strengths of {name} must list each state of each parent once."
            raise source.invalid(family.at, message)
        links.append(rows[start:end][np.argsort(strengths[start:end])])
    draft.add(NoisyMaxNode(family.child, family.parent_names, tuple(links), rows[-1]))


def _read_decision(source: XmlSource, draft: Draft, family: Family, element: Element) -> None:
    draft.add_decision(family)


def _read_utility(source: XmlSource, draft: Draft, family: Family, element: Element) -> None:
    table = source.one(element, "utilities")
    draft.add_utility(table.line, family, source.numbers_in(table))


_READERS = {
    "cpt": _read_table,
    "deterministic": _read_lookup,
    "noisymax": _read_noisy_max,
    "decision": _read_decision,
    "utility": _read_utility,
    "equation": add_genie,
}


def _read_notes(draft: Draft, genie: Element) -> None:
    draft.title, draft.description = genie.attributes.get("name", ""), genie.text_of("comment")
    for element in genie.descendants():
        name = element.attributes.get("id", "")
        if element.tag == "node" and name in draft.variables:
            box = coordinates(element.text_of("position"))
            centre = ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2) if len(box) == 4 else None
            draft.annotate(name, element.text_of("name"), element.text_of("comment"), centre)


def write(network: NetworkDescription) -> Iterator[str]:
    check_names(network, _NAMES, _STATES)
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<smile version="1.0" id="Network" numsamples="10000" discsamples="10000">\n\t<nodes>'
    for position in _parents_first(network):
        node = network.nodes[position]
        tag, contents = _definition(node)
        yield from _element(tag, node.variable.name, node.parents, contents, node.variable.states)
    for utility in network.utilities:
        values = " ".join(row_texts(utility.table))
        yield from _element("utility", utility.name, utility.parents, {"utilities": values})
    names = [
        *(network.variables.names[at] for at in network.order),
        *(u.name for u in network.utilities),
    ]
    weights = [utility.weight for utility in network.utilities]
    if weights not in ([], [1]):
        total = "Total"
        while total.casefold() in map(str.casefold, names):
            total += "_"
        summed = [utility.name for utility in network.utilities]
        yield from _element("mau", total, summed, {"weights": " ".join(map(repr, weights))})
        names.append(total)
    yield "\t</nodes>"
    yield from _extensions(network, names)
    yield "</smile>"


def _element(
    tag: str,
    name: str,
    parents: Sequence[str],
    contents: dict[str, str],
    states: Sequence[object] = (),
) -> Iterator[str]:
    yield f'\t\t<{tag} id="{name}">'
    yield from (f'\t\t\t<state id="{state}" />' for state in states)
    for part, text in {"parents": " ".join(parents), **contents}.items():
        if text:
            yield f"\t\t\t<{part}>{text}</{part}>"
    yield f"\t\t</{tag}>"


def _parents_first(network: NetworkDescription) -> range | tuple[int, ...]:
    """GeNIe needs parents before their children. An order that has them so is kept."""
    ordered = all(parent < node for node, its in enumerate(network.parents) for parent in its)
    return range(len(network.nodes)) if ordered else network.order


def _definition(node: Node) -> tuple[str, dict[str, str]]:
    if isinstance(node, TableNode):
        return "cpt", {"probabilities": " ".join(row_texts(node.table))}
    if isinstance(node, DecisionNode):
        return "decision", {}
    if isinstance(node, LookupNode):
        outcomes = [str(node.variable.states[outcome]) for outcome in node.outcomes.flat]
        return "deterministic", {"resultingstates": " ".join(outcomes)}
    assert isinstance(node, NoisyMaxNode)
    orders = [_neutral_last(node, parent) for parent in range(len(node.parents))]
    rows = [link[order] for link, order in zip(node.links, orders, strict=True)]
    return "noisymax", {
        "strengths": " ".join(str(state) for order in orders for state in order),
        "parameters": " ".join(row_texts(np.vstack([*rows, node.leak]))),
    }


def _neutral_states(link: Floats) -> list[int]:
    return [state for state, row in enumerate(link) if not row[:-1].any()]


def _neutral_last(node: NoisyMaxNode, parent: int) -> list[int]:
    """A parent's states, ending with one that causes nothing, as GeNIe requires."""
    neutral = _neutral_states(node.links[parent])[-1]
    return [*(state for state in range(len(node.links[parent])) if state != neutral), neutral]


def holds(node: Node | UtilityNode) -> bool:
    return not isinstance(node, NoisyMaxNode) or all(map(_neutral_states, node.links))


def _extensions(network: NetworkDescription, names: Sequence[str]) -> Iterator[str]:
    title = escaped(network.notes.title or "unknown").replace("\n", "&#10;").replace("\t", "&#9;")
    yield f'\t<extensions>\n\t\t<genie version="1.0" app="likely" name="{title}">'
    if network.notes.description:
        yield f"\t\t\t<comment>{escaped(network.notes.description)}</comment>"
    for place, name in enumerate(names):
        annotation = annotation_of(network, name)
        row, column = divmod(place, _GRID_COLUMNS)
        x, y = annotation.position or (80 + 120 * column, 60 + 80 * row)
        # The corners are whole numbers, so a centre that ends in .5 needs a side of odd length.
        left, top = round(x) - _HALF_WIDTH, round(y) - _HALF_HEIGHT
        right, bottom = round(2 * x) - left, round(2 * y) - top
        yield f'\t\t\t<node id="{name}">\n\t\t\t\t<name>{escaped(annotation.title or name)}</name>'
        yield '\t\t\t\t<interior color="e5f6f7" />\n\t\t\t\t<outline color="000080" />'
        yield '\t\t\t\t<font color="000000" name="Arial" size="8" />'
        yield f"\t\t\t\t<position>{left} {top} {right} {bottom}</position>"
        if annotation.description:
            yield f"\t\t\t\t<comment>{escaped(annotation.description)}</comment>"
        yield "\t\t\t</node>"
    yield "\t\t</genie>\n\t</extensions>"
