"""The probability of an event."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from likely.arrays import Floats
from likely.engine.machine import SMALL
from likely.engine.sweep import TINY
from likely.errors import QueryError
from likely.inference.circuits import Circuit, Gate, conjuncts
from likely.inference.factors import Factors
from likely.inference.findings import Finding, Given, Holds, findings_of, read_findings
from likely.inference.goals import Goal
from likely.inference.interventions import acting_on_question
from likely.inference.planning import remember
from likely.inference.queries import Context
from likely.language.binding import Compound, Term, refuse_measurement, variables_in
from likely.language.events import Event
from likely.language.parser import parse_question
from likely.language.syntax import Question

Askable = str | Event | Mapping[Any, Any]


def as_question(asked: object) -> Question:
    if isinstance(asked, str):
        return parse_question(asked)
    if isinstance(asked, Event):
        return Question((asked.expression,), ())
    raise QueryError(f"A question is text or an event, found {asked!r}.")


def event_and_conditions(context: Context, asked: Askable) -> tuple[list[Holds], list[Holds]]:
    """The propositions before the bar and after it."""
    if isinstance(asked, Mapping):
        for name, states in asked.items():
            variable = context.variables.named(name)
            for state in states if isinstance(states, set | frozenset | list | tuple) else [states]:
                refuse_measurement(variable, state)
        return [f for f in read_findings(asked, context.variables) if isinstance(f, Holds)], []
    question = as_question(asked)
    variables = context.variables
    event = findings_of(question.subjects, variables, asked=True)
    return event, findings_of(question.conditions, variables)


def conjunction(parts: Sequence[Holds]) -> Compound:
    return Compound("and", tuple([part.proposition for part in parts]) or (Term(None, (True,)),))


class Indicator(NamedTuple):
    """An event as some states of one variable, which may be the last of `gates`."""

    variable: int
    gates: tuple[Gate, ...]
    true: list[int]
    false: list[int]

    @staticmethod
    def of(event: Sequence[Holds], factors: Factors) -> Indicator:
        circuit = Circuit(len(factors.sizes))
        term = circuit.term(conjunction(event))
        term = circuit.as_variable(term) if term.variable is None else term
        assert term.variable is not None
        true = [state for state, holds in enumerate(term.values) if holds]
        false = [state for state, holds in enumerate(term.values) if not holds]
        return Indicator(term.variable, tuple(circuit.gates), true, false)

    def share(self, marginal: Floats) -> float:
        """The event's probability, from the variable's distribution."""
        true = float(marginal[self.true].sum())
        return true / (true + float(marginal[self.false].sum()))


def prepared_event(context: Context, asked: Askable) -> _ByMarginal | _ByTotals:
    key = asked if type(asked) is str else asked.expression if isinstance(asked, Event) else None
    prepared: _ByMarginal | _ByTotals | None = context.prepared.get(key)
    if prepared is None:
        changed, asked = acting_on_question(context, asked)
        event, conditions = event_and_conditions(changed, asked)
        parts = [set(variables_in(part)) for part in conjuncts(conjunction(event))]
        is_assignment = all(len(part) <= 1 for part in parts) and len(set().union(*parts)) != 1
        is_assignment &= not changed.factors.decisions  # As evidence, an option would be an act.
        prepared = (_ByTotals if is_assignment else _ByMarginal)(changed, event, conditions)
        if key is not None:
            remember(context.prepared, key, prepared)
    return prepared


class _ByMarginal:
    """The event is some states of one variable, which may be a gate."""

    def __init__(self, context: Context, event: list[Holds], conditions: list[Holds]) -> None:
        variable, gates, self._true, self._false = Indicator.of(event, context.factors)
        self._query = context.query(Goal(wanted=(variable,)), gates, conditions)

    def _masses(self, given: Given) -> tuple[float, float]:
        mass = self._query.answer(given)[1].tolist().__getitem__
        return sum(map(mass, self._true)), sum(map(mass, self._false))

    def p(self, given: Given) -> float:
        true, false = self._masses(given)
        return true / (true + false)

    def log_p(self, given: Given) -> float:
        true, false = self._masses(given)
        if true > SMALL:
            return -math.log1p(false / true) if false else 0.0
        if not true:
            return -math.inf
        logs = self._query.answer_in_logs(given)[1][self._true].tolist()
        top: float = max(logs)
        return top + math.log(sum(math.exp(log - top) for log in logs))


class _ByTotals:
    """The event restricts several variables one by one, so it can be sliced away like evidence."""

    def __init__(self, context: Context, event: list[Holds], conditions: list[Holds]) -> None:
        self._context = context
        self._event = event
        self._without = context.query(Goal(), (), conditions)
        self._with = context.query(Goal(), (), [*conditions, *event])

    def p(self, given: Given) -> float:
        log = self.log_p(given)
        return max(math.exp(log), TINY) if log > -math.inf else 0.0

    def log_p(self, given: Given) -> float:
        if given is None or type(given) is dict:
            return min(-self._without.answer(given)[0] + self._with.log_total(given), 0.0)
        # Jeffrey's rule must be settled before the event joins the evidence.
        without = self._without.under(given)
        findings: list[Finding] = [*without.evidence.findings[len(self._context.findings) :]]
        with_event = self._context.query(Goal(), (), findings + self._event)
        return min(-without.answer(None)[0] + with_event.log_total(None), 0.0)
