"""Beliefs as they are stated, and the variables that they speak of."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from likely.errors import ModelError, QueryError
from likely.inference.probabilities import as_question
from likely.language.binding import Bound, Compound, bind_proposition, variables_in
from likely.language.syntax import (
    Expression,
    Label,
    Name,
    Number,
    Operation,
    Word,
    all_of,
    is_arithmetic,
)
from likely.structure.credal import Between, between
from likely.structure.variables import BOOLEAN, Variable, Variables, as_number, checked_variable

SMALLEST = 1e-9  # Nearer to 0 or 1 than this, the solver's tolerances would decide the answer.
_TRUTHS = ("true", "false")


@dataclass(frozen=True)
class Assessment:
    text: str
    event: Expression
    condition: Expression | None
    lower: float
    upper: float

    def bound(self, variables: Variables) -> tuple[Bound, Bound | None]:
        try:
            condition = bind_proposition(self.condition, variables) if self.condition else None
            event = bind_proposition(self.event, variables)
            check_comparisons([event, condition], variables)
            return event, condition
        except QueryError as error:
            raise ModelError(f"In the belief `{self.text}`: {error}") from None


def assessment_of(proposition: object, value: Any) -> Assessment:
    try:
        question = as_question(proposition)
        if isinstance(value, list | tuple) and len(value) == 2:
            value = between(*value)
        elif not isinstance(value, Between):
            if not hasattr(value, "__float__") or not 0 <= value <= 1:
                raise ModelError(f"{value!r} is neither a probability from 0 to 1 nor two of them.")
            value = between(value, value)
    except (QueryError, ModelError) as error:
        raise ModelError(f"In the belief `{proposition}`: {error}") from None
    if any(0 < min(end, 1 - end) < 0.99 * SMALLEST for end in (value.lower, value.upper)):
        raise ModelError(
            f"The belief `{proposition}` comes within {SMALLEST:g} of 0 or 1, which is the limit "
            "for beliefs. Round it, or use a `Network`."
        )
    condition = all_of(question.conditions) if question.conditions else None
    text = str(proposition).strip()
    return Assessment(text, all_of(question.subjects), condition, value.lower, value.upper)


def variables_of(
    assessments: Sequence[Assessment], declared: Mapping[str, Iterable[Any]]
) -> Variables:
    """A bare name is true or false. One that is compared has those states, and one for all else."""
    known = {str(name).casefold(): checked_variable(name, its) for name, its in declared.items()}
    parts = [part for each in assessments for part in (each.event, each.condition) if part]
    mentions = [mention for part in parts for mention in _mentions(part)]
    names: dict[str, str] = {key: variable.name for key, variable in known.items()}
    for name, _ in mentions:
        names.setdefault(name.casefold(), name)
    for name in (name for part in parts for name in _measured(part)):
        if name.casefold() not in known:
            raise ModelError(
                f"{name} is used as a number. Say what it can be: states={{{name!r}: [...]}} "
                "(--states). To count true propositions, write count(a, b)."
            )
    bare = {name.casefold() for name, compared in mentions if not compared}
    states: dict[str, dict[object, object]] = {key: {} for key in names}
    for name, compared in mentions:
        for other in compared:
            if isinstance(other, Word) and other.text.casefold() in names:
                continue
            state: Any = other.state if isinstance(other, Label) else other.text
            state = as_number(state) if isinstance(other, Number) else state
            key = str(state).casefold()
            states[name.casefold()].setdefault(key, state)
    return Variables(
        known.get(key) or _variable(name, list(states[key].values()), is_bare=key in bare)
        for key, name in names.items()
    )


def _variable(name: str, states: list[object], *, is_bare: bool) -> Variable:
    if not states or all(str(state).casefold() in _TRUTHS for state in states):
        return Variable(name, BOOLEAN)
    if is_bare:
        raise ModelError(
            f"{name} stands alone, and is also compared with {states[0]!r}. Say what "
            f"it can be: states={{{name!r}: [...]}} (--states)."
        )
    return checked_variable(name, [*states, _other(name)])


def _other(name: str) -> str:
    return f"other {name}"


def check_comparisons(parts: Iterable[Bound | None], variables: Variables) -> None:
    """Whether two variables are equal is unknown where either is in the state for all else."""
    for part in parts:
        if not isinstance(part, Compound):
            continue
        if part.operator == "=" and not any(isinstance(side, Compound) for side in part.parts):
            for variable in map(variables.__getitem__, variables_in(part)):
                if variable.states[-1] == _other(name := variable.name):
                    raise QueryError(
                        f"{name} is compared with another variable. Say what it can be: "
                        f"states={{{name!r}: [...]}} (--states)."
                    )
        check_comparisons(part.parts, variables)


def _mentions(expression: Expression) -> Iterator[tuple[str, list[Word | Label | Number]]]:
    """Each name in the place of a variable, with what it is said to equal there."""
    if isinstance(expression, Name) or (
        isinstance(expression, Word) and expression.text.casefold() not in _TRUTHS
    ):
        yield expression.text, []
    elif isinstance(expression, Operation):
        subject, *others = expression.parts
        if expression.operator in ("=", "!=") and isinstance(subject, Label | Number):
            subject, others = others[0], [subject]
        states = [other for other in others if isinstance(other, Word | Label | Number)]
        is_equality = expression.operator in ("=", "!=", "in") and len(states) == len(others)
        if is_equality and isinstance(subject, Word | Name):
            yield subject.text, states
        else:
            for part in expression.parts:
                yield from _mentions(part)


def _measured(expression: Expression) -> Iterator[str]:
    """The names that stand for numbers, whose values cannot be guessed."""
    if isinstance(expression, Operation):
        operator = expression.operator
        is_numeric = operator[0] in "<>" or (is_arithmetic(expression) and operator != "count")
        for part in expression.parts:
            if is_numeric and isinstance(part, Word | Name):
                yield part.text
            yield from _measured(part)
