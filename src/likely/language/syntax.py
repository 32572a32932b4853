"""The syntax tree of a proposition or a sum. Its names mean nothing until it meets a model."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from likely.structure.variables import State

MAX_NESTING = 100

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")
FUNCTIONS = ("count", "min", "max", "abs")
DO = "do"  # Written like a function, but it changes the model, and has no value.
PRECEDENCE = {
    **{"iff": 1, "implies": 2, "or": 3, "xor": 4, "and": 5, "not": 6},
    **dict.fromkeys((*COMPARISONS, "in"), 7),
    **{"+": 8, "*": 9, "negate": 10, "invert": 10},
}
KEYWORDS = ("iff", "implies", "or", "xor", "and", "not", "in")
_PLAIN_WORD = re.compile(r"[^\W\d][\w.]*")


@dataclass(frozen=True)
class Word:
    """A bare word, which may name a variable or a state."""

    text: str


@dataclass(frozen=True)
class Name:
    """Certainly a variable: in backticks, or from `var`."""

    text: str


@dataclass(frozen=True)
class Label:
    """Certainly a state: in quotes, or a Python value."""

    state: State


@dataclass(frozen=True)
class Number:
    """Kept as written, since `01` and `1.0` may be the exact labels of states."""

    text: str


@dataclass(frozen=True)
class Operation:
    """An operator or function of `PRECEDENCE` or `FUNCTIONS`, or `DO`, on any number of parts.

    `implies` groups from the right. `in` has its subject first. A difference is a sum with a
    `negate` part, and a quotient a product with an `invert` part.
    """

    operator: str
    parts: tuple[Expression, ...]


Expression = Word | Name | Label | Number | Operation


@dataclass(frozen=True)
class Question:
    """What stands before the bar and after it, each cut at its commas."""

    subjects: tuple[Expression, ...]
    conditions: tuple[Expression, ...]


def all_of(parts: tuple[Expression, ...]) -> Expression:
    return parts[0] if len(parts) == 1 else Operation("and", parts)


def is_arithmetic(expression: Expression) -> bool:
    """Whether its form alone shows that it is a number."""
    if isinstance(expression, Operation):
        return expression.operator in ("+", "*", "negate", "invert", *FUNCTIONS)
    return isinstance(expression, Number)


def words_in(expression: Expression) -> Iterator[str]:
    """Everything in it that could name a variable."""
    if isinstance(expression, Operation):
        for part in expression.parts:
            yield from words_in(part)
    elif isinstance(expression, Word | Name):
        yield expression.text


def spell_name(name: str) -> str:
    return name if _is_plain(name) else "`" + name.replace("`", "``") + "`"


def spell_state(state: State) -> str:
    return str(state) if not isinstance(state, str) or _is_plain(state) else _quoted(state)


def _is_plain(text: str) -> bool:
    return bool(_PLAIN_WORD.fullmatch(text)) and text.lower() not in KEYWORDS


def _quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def spell(expression: Expression, within: int = 0) -> str:
    """Text that parses to the same meaning. `within` is the precedence of what surrounds it."""
    match expression:
        case Word(text) | Number(text):
            return text
        case Name(text):
            return spell_name(text)
        case Label(state):
            return _quoted(state) if isinstance(state, str) else str(state)
    operator, parts = expression.operator, expression.parts
    if operator in (*FUNCTIONS, DO):
        return f"{operator}({', '.join(map(spell, parts))})"
    level = PRECEDENCE[operator]
    first = spell(parts[0], level)
    if operator in ("not", "negate", "invert"):
        text = {"not": f"not {first}", "negate": f"-{first}", "invert": f"(1 / {first})"}[operator]
    elif operator == "in":
        text = f"{first} in ({', '.join(map(spell, parts[1:]))})"
    else:
        text = " ".join([first, *(_continued(operator, part) for part in parts[1:])])
    return f"({text})" if level <= within and operator != "invert" else text


def _continued(operator: str, part: Expression) -> str:
    level = PRECEDENCE[operator]
    if isinstance(part, Operation):
        sign = {("+", "negate"): "-", ("*", "invert"): "/"}.get((operator, part.operator))
        if sign:
            return f"{sign} {spell(part.parts[0], level)}"
    return f"{operator} {spell(part, level)}"
