"""The value of an expression in many worlds at once, some of whose variables are continuous."""

from __future__ import annotations

from functools import reduce
from typing import Any

import numpy as np

from likely.errors import QueryError
from likely.inference.circuits import evaluate
from likely.language.binding import Bound, bind_number, bind_proposition, variables_in
from likely.language.linear import is_continuous, mentioned
from likely.language.syntax import (
    COMPARISONS,
    DO,
    Expression,
    Number,
    Operation,
    is_arithmetic,
    spell,
)
from likely.structure.variables import Variables

COMPARE: dict[str, Any] = {
    **{"=": np.equal, "!=": np.not_equal, "<": np.less, "<=": np.less_equal},
    **{">": np.greater, ">=": np.greater_equal},
}
_FOLDED: dict[str, Any] = {
    **{"and": np.logical_and, "or": np.logical_or, "xor": np.not_equal, "iff": np.equal},
    **{"+": np.add, "count": np.add, "*": np.multiply, "min": np.minimum, "max": np.maximum},
}
_UNARY: dict[str, Any] = {
    **{"not": np.logical_not, "negate": np.negative, "abs": np.abs, "invert": np.reciprocal}
}


def not_a_proposition(expression: Expression) -> QueryError:
    text = spell(expression)
    return QueryError(f"{text} is a number, not a proposition. Compare it, as in `{text} > 0`.")


def calculate(expression: Expression, variables: Variables, worlds: Any, *, is_number: bool) -> Any:
    """`worlds[v]` holds a continuous variable's values, or the positions of a discrete one's."""
    with np.errstate(all="ignore"):
        value = _value(expression, variables, worlds, is_number)
    if not np.isfinite(value).all():
        raise QueryError(f"`{spell(expression)}` divides by zero, or is too large to calculate.")
    return value


def bound_value(bound: Bound, worlds: Any) -> Any:
    used = set(variables_in(bound))
    unused = np.zeros((), np.int64)
    states = [worlds[at] if at in used else unused for at in range(max(used, default=0) + 1)]
    found, values = evaluate(bound, states)
    return np.array([float(value) for value in values])[found]


def _value(expression: Expression, variables: Variables, worlds: Any, is_number: bool) -> Any:
    if is_number and isinstance(expression, Number):
        return float(expression.text)
    if not is_continuous(expression, variables) or getattr(expression, "operator", "") == DO:
        bound = (bind_number if is_number else bind_proposition)(expression, variables)
        value = bound_value(bound, worlds)
        return value if is_number else value != 0
    if not is_number and (is_arithmetic(expression) or not isinstance(expression, Operation)):
        raise not_a_proposition(expression)
    if not isinstance(expression, Operation):
        return np.asarray(worlds[next(mentioned(expression, variables))], np.float64)
    operator = expression.operator
    of_numbers = operator in (*COMPARISONS, "in") or is_arithmetic(expression)
    of_numbers &= operator != "count"
    parts = [_value(part, variables, worlds, of_numbers) for part in expression.parts]
    value = _applied(operator, [part * 1.0 for part in parts] if operator == "count" else parts)
    return value * 1.0 if is_number else value


def _applied(operator: str, parts: list[Any]) -> Any:
    if operator in _UNARY:
        return _UNARY[operator](*parts)
    if operator in COMPARE:
        return COMPARE[operator](*parts)
    if operator == "in":
        return reduce(np.logical_or, [parts[0] == part for part in parts[1:]])
    if operator == "implies":
        return reduce(lambda then, if_: np.logical_not(if_) | then, parts[::-1])
    return reduce(_FOLDED[operator], parts)
