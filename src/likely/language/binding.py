"""Give the words of an expression their meaning in one model."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

from likely.errors import LikelyError, QueryError, listing
from likely.language.syntax import (
    COMPARISONS,
    DO,
    Expression,
    Label,
    Name,
    Number,
    Operation,
    Word,
    is_arithmetic,
    spell,
    spell_name,
    spell_state,
)
from likely.structure.variables import State, Variable, Variables, as_number

# Arithmetic is exact, so that 0.1 + 0.2 = 0.3 holds as it does on paper.
Value = bool | int | Fraction | float

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Term:
    """A value for each state of one variable. A constant has no variable and one value."""

    variable: int | None
    values: tuple[Value, ...]


@dataclass(frozen=True)
class Compound:
    """An operator of the syntax, other than `in` and `count`, on bound parts."""

    operator: str
    parts: tuple[Bound, ...]


Bound = Term | Compound


def variables_in(bound: Bound) -> Iterator[int]:
    if isinstance(bound, Compound):
        for part in bound.parts:
            yield from variables_in(part)
    elif bound.variable is not None:
        yield bound.variable


def one_of(variables: Variables, position: int, states: Iterable[object]) -> Term:
    """The proposition that a variable is in one of these states."""
    variable = variables[position]
    holds = [False] * len(variable.states)
    for state in states:
        holds[variable.index(state)] = True
    return Term(position, tuple(holds))


def bind_condition(expression: Expression, variables: Variables) -> Bound:
    """Like `bind_proposition`, and a measurement such as `Age = 31` observes its bin."""
    if isinstance(expression, Operation) and expression.operator == "=":
        for subject, value in (expression.parts, expression.parts[::-1]):
            position = _binned(subject, variables)
            if position is not None and isinstance(value, Number):
                return one_of(variables, position, [value.text])
    return bind_proposition(expression, variables)


def bind_proposition(expression: Expression, variables: Variables) -> Bound:
    if isinstance(expression, Operation) and not is_arithmetic(expression):
        if expression.operator in (*COMPARISONS, "in"):
            return _comparison(expression, variables)
        if expression.operator == DO:
            raise QueryError(
                f"`{spell(expression)}` makes no sense here. In a question about a network it "
                "stands after the bar, on its own, as in `y | do(x = yes), z`."
            )
        parts = tuple([bind_proposition(part, variables) for part in expression.parts])
        return Compound(expression.operator, parts)
    position = as_variable(expression, variables)
    if position is not None:
        return _truth(variables, position)
    if isinstance(expression, Label) and isinstance(expression.state, bool):
        return Term(None, (expression.state,))
    if isinstance(expression, Word) and expression.text.lower() in ("true", "false"):
        return Term(None, (expression.text.lower() == "true",))
    if isinstance(expression, Word | Label):
        raise _not_a_variable(expression, variables)
    text = spell(expression)
    raise QueryError(f"{text} is a number, not a proposition. Compare it, as in `{text} >= 1`.")


def bind_number(expression: Expression, variables: Variables) -> Bound:
    """A proposition counts as 1 or 0."""
    if isinstance(expression, Number):
        return Term(None, (exact(expression.text),))
    if isinstance(expression, Operation) and expression.operator == "count":
        parts = tuple([bind_proposition(part, variables) for part in expression.parts])
        return Compound("+", parts)
    if isinstance(expression, Operation) and is_arithmetic(expression):
        parts = tuple([bind_number(part, variables) for part in expression.parts])
        return Compound(expression.operator, parts)
    position = as_variable(expression, variables)
    if position is None or (variable := variables[position]).true_state is not None:
        return bind_proposition(expression, variables)
    if variable.bins:
        raise QueryError(
            f"{variable.name} is known only by its bins ({listing(variable.states)}), so it has no "
            "value to calculate with. Compare it with an edge of a bin."
        )
    if variable.numbers is None:
        raise QueryError(
            f"The states of {variable.name} ({listing(variable.states)}) are not numbers, so they "
            f"have no order and no sum. List the ones you mean: `{spell_name(variable.name)} in "
            f"({', '.join(map(spell_state, variable.states[:2]))})`."
        )
    return Term(position, tuple(map(exact, variable.states)))


def exact(number: State) -> int | Fraction:
    """The number as it is written in decimals."""
    value = as_number(number)
    if isinstance(value, int):
        return int(value)
    if value is None or not math.isfinite(value):
        raise QueryError(f"{number} is not a finite number.")
    fraction = Fraction(repr(value))
    return fraction.numerator if fraction.denominator == 1 else fraction


def as_variable(expression: Expression, variables: Variables) -> int | None:
    """The variable that the expression names on its own. Backticks must name one."""
    if isinstance(expression, Name):
        return variables.index(expression.text)
    return variables.find(expression.text) if isinstance(expression, Word | Number) else None


def _truth(variables: Variables, position: int) -> Term:
    variable = variables[position]
    if variable.true_state is None:
        raise QueryError(
            f"{variable.name} has no true state, so say which you mean, as in "
            f"`{spell_name(variable.name)} = {spell_state(variable.states[0])}`. Its states are "
            f"{listing(variable.states)}."
        )
    return Term(position, (variable.true_state == 0, variable.true_state == 1))


def _not_a_variable(expression: Word | Label, variables: Variables) -> LikelyError:
    text = expression.text if isinstance(expression, Word) else expression.state
    owners = [variable for variable in variables if variable.find(text) is not None]
    if 0 < len(owners) <= 3:
        options = " or ".join(f"`{spell_name(v.name)} = {spell(expression)}`" for v in owners)
        return QueryError(f"{text!r} is a state, not a variable. Write {options}.")
    if isinstance(expression, Label):
        return QueryError(
            f"{spell(expression)} stands for a state, but of no variable here. Variables go in "
            "backticks, and text becomes an event object with `event(text)`."
        )
    return variables.unknown(text)


def _comparison(expression: Operation, variables: Variables) -> Bound:
    operator, (left, *others) = expression.operator, expression.parts
    if operator in ("=", "!=", "in"):
        options = [_equality(left, other, variables) for other in others]
        bound = options[0] if len(options) == 1 else Compound("or", tuple(options))
        bound = Compound("not", (bound,)) if operator == "!=" else bound
    else:
        bound = _ordered(operator, left, others[0], variables)
    if next(variables_in(bound), None) is None:
        raise QueryError(
            f"`{spell(expression)}` mentions no variable. A variable whose name is a number goes "
            "in backticks."
        )
    return bound


def _binned(expression: Expression, variables: Variables) -> int | None:
    position = None if isinstance(expression, Number) else as_variable(expression, variables)
    return position if position is not None and variables[position].bins else None


def _ordered(operator: str, left: Expression, right: Expression, variables: Variables) -> Bound:
    for comparison, subject, limit in ((operator, left, right), (_MIRRORED[operator], right, left)):
        position = _binned(subject, variables)
        if position is not None and isinstance(limit, Number):
            return Term(position, _whole_bins(variables[position], comparison, limit.text))
    return Compound(operator, (bind_number(left, variables), bind_number(right, variables)))


def _whole_bins(variable: Variable, comparison: str, threshold: str) -> tuple[bool, ...]:
    assert variable.bins is not None
    verdicts = variable.bins.compared(comparison, float(threshold))
    if None in verdicts:
        raise QueryError(
            f"`{spell_name(variable.name)} {comparison} {threshold}` holds in only a part of the "
            f"bin {variable.states[verdicts.index(None)]}, which the model does not divide. "
            f"Compare with an edge, minding which bin holds it: {listing(variable.states)}."
        )
    return tuple(map(bool, verdicts))


def _equality(left: Expression, right: Expression, variables: Variables) -> Bound:
    # A number on the left names a variable only if the right cannot, as in UAI's `3 = 1`.
    names_left = not isinstance(left, Number) or isinstance(right, Number | Label)
    position = as_variable(left, variables) if names_left else None
    if position is None and not isinstance(right, Number):
        position = as_variable(right, variables)
        if position is not None:
            if isinstance(left, Word) and variables[position].find(left.text) is None:
                raise variables.unknown(left.text)
            left, right = right, left
    if position is None or isinstance(right, Operation):
        return Compound("=", (bind_number(left, variables), bind_number(right, variables)))
    other = _variable_not_state(right, variables[position], variables)
    if other is not None:
        return _same_state(variables, position, other)
    state = right.state if isinstance(right, Label) else right.text
    refuse_measurement(variables[position], state)
    return one_of(variables, position, [state])


def refuse_measurement(variable: Variable, state: object) -> None:
    """As an event, one number would get the probability of its whole bin."""
    if variable.is_measurement(state):
        name, holder = spell_name(variable.name), variable.states[variable.index(state)]
        raise QueryError(
            f"{variable.name} is known only by its bins, so `{name} = {state}` can be a finding "
            f"after the bar, and nothing else. For its bin write `{name} = {spell_state(holder)}`."
        )


def _variable_not_state(word: Expression, subject: Variable, variables: Variables) -> int | None:
    """The variable that the word names, unless it names a state of `subject` better."""
    other = as_variable(word, variables) if isinstance(word, Word | Name) else None
    if other is None or not isinstance(word, Word):
        return other
    state = subject.find(word.text)
    if state is None:
        return other
    is_exact_name = variables.names[other] == word.text
    if is_exact_name == (word.text in subject.labels):
        name = spell_name(subject.name)
        raise QueryError(
            f"{word.text!r} could be a state of {subject.name} or a variable. Write "
            f"{name} = {spell(Label(str(subject.states[state])))} for the state, or "
            f"{name} = `{variables.names[other]}` for the variable."
        )
    return other if is_exact_name else None


def _same_state(variables: Variables, first: int, second: int) -> Bound:
    a, b = variables[first], variables[second]
    if a.true_state is not None and b.true_state is not None:
        return Compound("iff", (_truth(variables, first), _truth(variables, second)))
    if a.numbers is not None and b.numbers is not None:
        sides = (Term(at, tuple(map(exact, variables[at].states))) for at in (first, second))
        return Compound("=", tuple(sides))
    matches = [b.find(state) for state in a.states]
    if all(match is None for match in matches):
        raise QueryError(
            f"{a.name} ({listing(a.states)}) and {b.name} ({listing(b.states)}) have no state in "
            "common, so they cannot be compared."
        )
    in_second = tuple(-1 if match is None else match for match in matches)
    return Compound("=", (Term(first, in_second), Term(second, tuple(range(len(b.states))))))
