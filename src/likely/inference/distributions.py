"""Distributions, expectations and independence."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from likely.arrays import Floats
from likely.errors import QueryError
from likely.inference.circuits import Circuit, addends
from likely.inference.findings import Finding, Given, findings_of
from likely.inference.formulas import as_state, bind_value
from likely.inference.goals import Goal
from likely.inference.interventions import acting, acting_on_conditions, acting_on_given
from likely.inference.planning import remember
from likely.inference.probabilities import as_question
from likely.inference.queries import Context
from likely.language.binding import Term, as_variable, bind_number
from likely.language.events import Event
from likely.language.syntax import Expression, Name, Question, is_arithmetic, spell
from likely.results.tables import Table
from likely.structure.independence import is_independent
from likely.structure.nodes import check_table_size
from likely.structure.variables import Variable, Variables

_FEW_VALUES = 16

Subject = str | Event
Names = Subject | Sequence[Subject]


def subjects_of(variables: Variables, subjects: Iterable[Subject]) -> Question:
    """Several arguments as one question. A variable's name needs no backticks on its own."""
    questions = [
        Question((Name(str(subject)),), ())
        if isinstance(subject, str | int) and _is_name(str(subject), variables)
        else as_question(subject)
        for subject in subjects
    ]
    return Question(
        tuple([part for question in questions for part in question.subjects]),
        tuple([part for question in questions for part in question.conditions]),
    )


def _is_name(text: str, variables: Variables) -> bool:
    return text in variables.positions or ("|" not in text and variables.find(text) is not None)


class _Axes:
    """A query for the joint distribution of variables, sums or propositions."""

    def __init__(
        self, context: Context, subjects: Sequence[Expression], conditions: Sequence[Finding]
    ) -> None:
        circuit = Circuit(len(context.factors.sizes))
        self.variables: list[Variable] = []
        positions: list[int] = []
        for subject in subjects:
            variable, position = _axis(subject, context.variables, circuit)
            if variable in self.variables:
                raise QueryError(f"{variable.name} is asked for twice.")
            if position in positions:
                position = circuit.copy_of(position, len(variable.states))
            self.variables.append(variable)
            positions.append(position)
        self.shape = [len(variable.states) for variable in self.variables]
        check_table_size("The distribution", self.shape, "`marginals` gives one for each variable.")
        self.answer: Callable[[Given], Floats]
        if len(positions) == 1:
            self.answer = _marginal_of(context, circuit, positions[0], conditions)
        else:
            self.query = query = context.query(
                Goal(kept=tuple(positions)), circuit.gates, conditions
            )
            self.answer = lambda given: query.answer(given)[1]


def _marginal_of(
    context: Context, circuit: Circuit, variable: int, conditions: Sequence[Finding]
) -> Callable[[Given], Floats]:
    """A last gate with many values never becomes a table: its inputs' joint is added up instead."""
    gates = circuit.gates
    if gates and variable == circuit.first + len(gates) - 1 and gates[-1].size > _FEW_VALUES:
        last = gates[-1]
        inputs = context.query(Goal(kept=last.inputs), gates[:-1], conditions)
        return lambda given: np.bincount(last.outcomes.ravel(), inputs.answer(given)[1], last.size)  # type: ignore[return-value]
    query = context.query(Goal(wanted=(variable,)), gates, conditions)
    return lambda given: query.answer(given)[1]


def _axis(subject: Expression, variables: Variables, circuit: Circuit) -> tuple[Variable, int]:
    position = as_variable(subject, variables)
    if position is not None:
        return variables[position], position
    term = circuit.term(bind_value(subject, variables))
    is_proposition = all(isinstance(value, bool) for value in term.values)
    if is_proposition:  # True comes first, as in any Boolean variable.
        term = Term(term.variable, tuple([not value for value in term.values]))
    term = circuit.as_variable(term)
    assert term.variable is not None
    states = [not value if is_proposition else as_state(value) for value in term.values]
    return Variable(spell(subject), tuple(states)), term.variable


def distribution(context: Context, subjects: tuple[Subject, ...], given: Given) -> Table:
    if not subjects:
        raise QueryError("Name at least one variable. `marginals` gives a table for each.")
    key = ("dist", *subjects) if all(type(subject) is str for subject in subjects) else None
    axes: _Axes | None = context.prepared.get(key)
    if axes is None:
        question = subjects_of(context.variables, subjects)
        changed, conditions = acting_on_conditions(context, question.conditions)
        axes = _Axes(changed, question.subjects, findings_of(conditions, context.variables))
        if key:
            remember(context.prepared, key, axes)
    return Table(axes.variables, axes.answer(given).reshape(axes.shape))


def lists_variables(variables: Variables, asked: Subject) -> bool:
    """Whether all that stands before the bar is variables and sums, which call for a table."""
    subjects = subjects_of(variables, [asked]).subjects
    return all(is_arithmetic(s) or as_variable(s, variables) is not None for s in subjects)


def expectation(context: Context, asked: Subject, given: Given) -> float:
    """Addends are averaged apart, so a long sum costs no more than its marginals."""
    context, subjects, given = acting(context, [asked], given)
    question = subjects_of(context.variables, subjects)
    if len(question.subjects) > 1:
        raise QueryError("`expect` takes one sum or variable; found a list.")
    conditions = [*context.findings, *findings_of(question.conditions, context.variables)]
    context = context.under(context.with_given(conditions, given))
    pieces: list[float] = []
    simple: dict[int, Floats] = {}
    for addend in addends(bind_number(question.subjects[0], context.variables)):
        circuit = Circuit(len(context.factors.sizes))
        term = circuit.term(addend)
        values = np.array([float(value) for value in term.values])
        if term.variable is None:
            pieces.append(values[0])
        elif circuit.gates:
            pieces.extend(values * _marginal_of(context, circuit, term.variable, ())(None))
        else:
            simple[term.variable] = simple.get(term.variable, 0.0) + values
    marginals = context.query(Goal(wanted=tuple(simple))).answer(None)[1]
    if simple:
        pieces.extend(np.concatenate(list(simple.values())) * marginals)
    return math.fsum(pieces)


def independent(context: Context, first: object, second: object, given: object) -> bool:
    """Names in `given` stand for all their states, and everything else in it is evidence."""
    context, given = acting_on_given(context, as_list(given))
    variables = context.variables
    known: list[Expression] = []
    evidence: list[Given] = []
    for part in as_list(given):
        if not isinstance(part, str | Event):
            evidence.append(part)
            continue
        for each in _plain_subjects(variables, part):
            if as_variable(each, variables) is None:
                evidence.append(Event(each))
            else:
                known.append(each)
    sides = [_plain_subjects(variables, side) for side in (first, second)]
    if not all(sides):
        raise QueryError("`independent` needs at least one variable on each side.")
    axes = _Axes(context, [*known, *sides[0], *sides[1]], ())
    cuts = len(known), len(known) + len(sides[0])
    shape = [math.prod(axes.shape[a:b]) for a, b in zip((0, *cuts), (*cuts, None), strict=True)]
    return is_independent(axes.query.answer_in_logs(evidence)[1].reshape(shape))


def as_list(items: object) -> list:  # type: ignore[type-arg]
    if items is None:
        return []
    return list(items) if isinstance(items, list | tuple | set | frozenset) else [items]


def _plain_subjects(variables: Variables, subjects: object) -> tuple[Expression, ...]:
    question = subjects_of(variables, as_list(subjects))
    if question.conditions:
        raise QueryError("Put what is known in `given`, not after a bar.")
    return question.subjects


def positions_of(variables: Variables, names: object) -> list[int]:
    """The variables in a name, a list of names, or names with commas between."""
    return [named_variable(variables, each) for each in _plain_subjects(variables, names)]


def named_variable(variables: Variables, subject: Expression) -> int:
    position = as_variable(subject, variables)
    if position is None:
        raise variables.unknown(spell(subject))
    return position
