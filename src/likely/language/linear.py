"""Expressions over continuous variables: which ones they mention, and their linear form."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TypeVar

from likely.language.syntax import Expression, Name, Number, Operation, Word
from likely.structure.variables import Variables

Key = TypeVar("Key")

ARITHMETIC = ("+", "*", "negate", "invert")


def mentioned(expression: Expression, variables: Variables) -> Iterator[int]:
    """The variables that it names. A word compared with a variable that has that state is none."""
    if isinstance(expression, Operation):
        parts = expression.parts
        if expression.operator in ("=", "!=", "in") and isinstance(parts[0], Word | Name):
            subject = variables.find(parts[0].text)
            if subject is not None and (variable := variables[subject]).states:
                others = [p for p in parts[1:] if not _is_state(p, variable.find, variables)]
                parts = (parts[0], *others)
        for part in parts:
            yield from mentioned(part, variables)
    elif isinstance(expression, Word | Name):
        position = variables.find(expression.text)
        if position is not None:
            yield position


def _is_state(word: Expression, find: Callable[[object], int | None], variables: Variables) -> bool:
    if not isinstance(word, Word) or find(word.text) is None:
        return False
    other = variables.find(word.text)
    return other is None or not variables[other].states


def is_continuous(expression: Expression, variables: Variables) -> bool:
    return any(not variables[position].states for position in mentioned(expression, variables))


def linear_form(
    expression: Expression,
    meaning: Callable[[Word | Name], tuple[dict[Key, float], float] | None],
    operators: tuple[str, ...] = (*ARITHMETIC, "abs", "min", "max"),
) -> tuple[dict[Key, float], float] | None:
    """The weights and the constant, if it is a weighted sum. `meaning` gives those of a word."""
    if isinstance(expression, Word | Name):
        return meaning(expression)
    if isinstance(expression, Number):
        return {}, float(expression.text)
    if not isinstance(expression, Operation):
        return None
    operator = expression.operator
    if operator not in operators:
        return None
    parts = [part for each in expression.parts if (part := linear_form(each, meaning, operators))]
    if len(parts) < len(expression.parts):
        return None
    if operator == "+":
        total: dict[Key, float] = {}
        for weights, _ in parts:
            for key, weight in weights.items():
                total[key] = total.get(key, 0.0) + weight
        return total, sum(constant for _, constant in parts)
    constants = [constant for weights, constant in parts if not weights]
    others = [part for part in parts if part[0]]
    if operator in ("*", "negate") and len(others) <= 1:
        scale = math.prod(constants) * (-1 if operator == "negate" else 1)
        weights, constant = others[0] if others else ({}, 1.0)
        return {key: weight * scale for key, weight in weights.items()}, constant * scale
    if others or (operator == "invert" and not constants[0]):
        return None
    if operator == "invert":
        return {}, 1 / constants[0]
    return {}, abs(constants[0]) if operator == "abs" else (min, max)[operator == "max"](constants)
