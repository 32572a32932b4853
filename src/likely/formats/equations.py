"""Linear equations with normal noise, as Hugin and GeNIe write them."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from likely.errors import QueryError
from likely.formats.drafts import Draft, Family
from likely.language.linear import linear_form
from likely.language.parser import parse_expression
from likely.structure.laws import DensityNode, Gaussian

if TYPE_CHECKING:
    from likely.formats.markup import Element, XmlSource

_NORMAL = re.compile(r"\bnormal\s*\(([^(),]*),([^(),]*)\)", re.IGNORECASE)
_NOISE = "·noise"


def _linear(text: str) -> tuple[dict[str, float], float] | None:
    try:
        expression = parse_expression(text.strip().removeprefix("+"))
    except QueryError:
        return None
    return linear_form(expression, lambda word: ({word.text: 1.0}, 0.0))


def _normals(draft: Draft, at: int, name: str, text: str, spread: str) -> Iterator[Gaussian]:
    """Each `normal(mean, spread)`, with the spread in the place of its deviation."""
    for call in _NORMAL.finditer(text):
        mean, width = _linear(call[1]), _linear(call[2])
        if mean is None or width is None or width[0]:
            what = f"{name} has {draft.source.excerpt(call[0])}: no linear mean and fixed {spread}"
            raise draft.source.unsupported(at, what)
        if width[1] < 0:
            message = f"{name} has the {spread} {width[1]:g}; it cannot be negative."
            raise draft.source.invalid(at, message)
        yield Gaussian(mean[1], width[1], tuple(mean[0].items()))


def add_hugin(draft: Draft, at: int, family: Family, data: str) -> None:
    """One `normal(mean, variance)` for each setting of the discrete parents."""
    if rest := _NORMAL.sub(" ", data).replace("(", " ").replace(")", " ").strip():
        raise draft.source.expected(at, "normal(mean, variance)", rest)
    read = _normals(draft, at, family.child.name, data, "variance")
    laws = [Gaussian(law.intercept, math.sqrt(law.sd), law.weights) for law in read]
    draft.add(DensityNode(family.child, family.parent_names, tuple(laws)))


def add_genie(source: XmlSource, draft: Draft, family: Family, element: Element) -> None:
    """`name = ...`, a weighted sum of parents and of any number of `Normal(mean, sd)`."""
    name, definition = family.child.name, source.one(element, "definition")
    at, (left, _, right) = definition.line, definition.text.partition("=")
    if left.strip() != name:
        raise source.expected(at, f"an equation for {name}", definition.text)
    normals = _normals(draft, at, name, right, "standard deviation")
    noises = {f"{_NOISE}{number}": law for number, law in enumerate(normals)}
    names = iter(noises)
    form = _linear(_NORMAL.sub(lambda _: f"`{next(names)}`", right))
    if form is None or any(parent.states for parent in family.parents):
        what = (
            f"{name} is {source.excerpt(right)}, not linear in continuous parents with normal noise"
        )
        raise source.unsupported(at, what)
    ends = [definition.attributes.get(end, "inf") for end in ("lower", "upper")]
    if source.root.attributes.get("rejectoutliers") == "true" and not all("inf" in e for e in ends):
        raise source.unsupported(at, f"{name} is cut off at its bounds (rejectoutliers)")
    weights, intercept = form
    scales = [(weights.pop(noise), law) for noise, law in noises.items()]
    for scale, law in scales:
        intercept += scale * law.intercept
        for parent, weight in law.weights:
            weights[parent] = weights.get(parent, 0.0) + scale * weight
    sd = math.hypot(*(scale * law.sd for scale, law in scales))
    draft.add(
        DensityNode(
            family.child, family.parent_names, (Gaussian(intercept, sd, tuple(weights.items())),)
        )
    )
