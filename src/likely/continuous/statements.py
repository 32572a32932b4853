"""Evidence about a network with continuous variables, sorted by what it takes to use it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

from likely.errors import QueryError
from likely.inference.findings import Given, Stated, findings_of, read_findings
from likely.language.binding import as_variable
from likely.language.events import Event
from likely.language.linear import is_continuous, linear_form
from likely.language.parser import parse_conditions
from likely.language.syntax import DO, Expression, Name, Number, Operation, Word, spell, spell_name
from likely.structure.laws import MAX_MAGNITUDE
from likely.structure.variables import Variables, as_number


class Measured(NamedTuple):
    name: str
    variable: int
    value: float

    @property
    def text(self) -> str:
        return f"{spell_name(self.name)} = {repr(self.value).removesuffix('.0')}"


@dataclass(frozen=True)
class Claim:
    """A proposition that mentions a continuous variable."""

    text: str
    expression: Expression


@dataclass(frozen=True)
class Act:
    """What stands inside a `do`."""

    expression: Expression


Statement = Measured | Claim | Stated


def read_statements(given: Given, variables: Variables) -> Iterator[Statement | Act]:
    if isinstance(given, Measured | Claim):
        yield given
    elif isinstance(given, Event):
        yield from _of_expression(given.expression, variables)
    elif isinstance(given, str):
        for part in parse_conditions(given) if given.strip() else ():
            yield from _of_expression(part, variables)
    elif isinstance(given, list | tuple):
        for each in given:
            yield from read_statements(each, variables)
    elif given is not None and hasattr(given, "items"):
        for name, value in given.items():
            position = variables.index(name)
            if variables.states[position]:
                yield from read_findings({name: value}, variables)
            else:
                yield measured(variables, position, value)
    else:
        yield from read_findings(given, variables)


def measured(variables: Variables, position: int, value: Any) -> Measured:
    name = variables.names[position]
    number: Any = as_number(value.strip()) if isinstance(value, str) else value
    is_number = type(number) is float or (isinstance(number, Real) and type(value) is not bool)
    if not is_number or not abs(number) < MAX_MAGNITUDE:
        is_blank = value is None or (isinstance(value, float) and math.isnan(value))
        advice = "Leave out what is not known" if is_blank else f"A range is text: `0 < {name} < 1`"
        raise QueryError(
            f"{name} is continuous, so its value is one finite number; found {value!r}. {advice}."
        )
    return Measured(name, position, float(number))


def _of_expression(expression: Expression, variables: Variables) -> Iterator[Statement | Act]:
    if isinstance(expression, Operation) and expression.operator == DO:
        yield from map(Act, expression.parts)
    elif isinstance(expression, Operation) and expression.operator == "and":
        for part in expression.parts:
            yield from _of_expression(part, variables)
    elif measurement := _measurement(expression, variables):
        yield measurement
    elif is_continuous(expression, variables):
        yield Claim(spell(expression), expression)
    else:
        yield from findings_of([expression], variables)


def _measurement(expression: Expression, variables: Variables) -> Measured | None:
    if not isinstance(expression, Operation) or expression.operator != "=":
        return None
    left, right = expression.parts
    for subject, other in ((left, right), (right, left)):
        # As in UAI's `3 = 1`, a number on the left may be a name.
        may_name = isinstance(subject, Word | Name) or (
            isinstance(subject, Number) and subject is left
        )
        position = as_variable(subject, variables) if may_name else None
        if position is not None and not variables.states[position]:
            constant: Any = linear_form(other, lambda _: None)
            if constant:
                return measured(variables, position, constant[1])
    return None
