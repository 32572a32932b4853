"""GeNIe's multi-attribute utility nodes. Those that add up their parents become weights."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from likely.errors import ModelError, QueryError, suggestion
from likely.formats.drafts import Draft
from likely.formats.markup import Element, XmlSource
from likely.language.linear import ARITHMETIC, linear_form
from likely.language.parser import parse_expression
from likely.structure.graphs import topological_order

COMBINERS = ("mau", "maux")

_Sum = dict[str, float]  # The factor of each name.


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
        parsed = parse_expression(expression.text)
        form = linear_form(parsed, lambda word: ({word.text: 1.0}, 0.0), ARITHMETIC)
    except QueryError:
        form = None
    if form is None or form[1] or not form[0].keys() <= set(parents):
        what = f"{name} combines utilities as {source.excerpt(expression.text)}, not a weighted sum"
        raise source.unsupported(expression.line, what)
    return dict.fromkeys(parents, 0.0) | form[0]
