"""GeNIe's multi-attribute utility nodes. Those that add up their parents become weights."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from likely.errors import ModelError, QueryError, suggestion
from likely.formats.drafts import Draft
from likely.formats.markup import Element, XmlSource
from likely.language.parser import parse_expression
from likely.language.syntax import Expression, Name, Number, Operation, Word
from likely.structure.graphs import topological_order

COMBINERS = ("mau", "maux")

_CONSTANT = ""
_Sum = dict[str, float]  # The factor of each name, and the constant.


def apply_weights(source: XmlSource, draft: Draft, elements: Sequence[Element]) -> None:
    """Give each utility its weight in the total, which is the sum of the nodes without a child."""
    places: dict[str, int] = {}
    for element in elements:
        name = element.attributes.get("id", "")
        if not name or name in places or name in draft.variables:
            raise source.invalid(element.line, f"{name!r} is already defined, or is no name.")
        places[name] = element.line
    names = [*places, *draft.utilities]
    numbers = {name: number for number, name in enumerate(names)}
    sums = [_terms(source, draft, element, numbers) for element in elements]
    sums += [{} for _ in draft.utilities]
    try:
        order = topological_order([[numbers[name] for name in each] for each in sums], names)
    except ModelError as error:
        raise source.invalid(places[error.variable or ""], error) from None
    weights: dict[str, float] = {}
    for number in reversed(order):
        weight = weights.setdefault(names[number], 1.0)
        for parent, factor in sums[number].items():
            weights[parent] = weights.get(parent, 0.0) + weight * factor
    for name, utility in draft.utilities.items():
        draft.utilities[name] = replace(utility, weight=weights[name])


def _terms(source: XmlSource, draft: Draft, element: Element, utilities: dict[str, int]) -> _Sum:
    name, parents = element.attributes["id"], element.text_of("parents").split()
    for parent in parents:
        if parent in draft.variables and parent not in utilities:
            raise source.unsupported(element.line, f"The weights of {name} depend on {parent}")
        if parent not in utilities:
            hint = suggestion(parent, utilities)
            raise source.invalid(element.line, f"There is no utility {parent!r}.{hint}")
    if len(set(parents)) < len(parents):
        raise source.invalid(element.line, f"{name} lists a parent twice.")
    if element.tag == "mau":
        listed = source.one(element, "weights")
        weights = source.numbers_in(listed).tolist()
        draft.check_count(listed.line, f"The list of weights of {name}", len(weights), len(parents))
        return dict(zip(parents, weights, strict=True))
    expression = source.one(element, "expression")
    try:
        terms = _as_sum(parse_expression(expression.text))
    except QueryError:
        terms = None
    if terms is None or terms.pop(_CONSTANT, 0) or not terms.keys() <= set(parents):
        what = f"{name} combines utilities as {source.excerpt(expression.text)}, not a weighted sum"
        raise source.unsupported(expression.line, what)
    return dict.fromkeys(parents, 0.0) | terms


def _as_sum(expression: Expression) -> _Sum | None:
    if isinstance(expression, Word | Name):
        return {expression.text: 1.0}
    if isinstance(expression, Number):
        return {_CONSTANT: float(expression.text)}
    if not isinstance(expression, Operation):
        return None
    parts = [part for each in expression.parts if (part := _as_sum(each)) is not None]
    if len(parts) < len(expression.parts):
        return None
    if expression.operator == "+":
        total: _Sum = defaultdict(float)
        for part in parts:
            for name, factor in part.items():
                total[name] += factor
        return total
    constants = [part[_CONSTANT] for part in parts if part.keys() == {_CONSTANT}]
    others = [part for part in parts if part.keys() != {_CONSTANT}] or [{_CONSTANT: 1.0}]
    scale = math.prod(constants)
    if expression.operator == "invert" and constants and scale:
        return {_CONSTANT: 1 / scale}
    if expression.operator in ("*", "negate") and len(others) == 1:
        scale *= -1 if expression.operator == "negate" else 1
        return {name: factor * scale for name, factor in others[0].items()}
    return None
