"""The probability of an event."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from likely.engine.machine import SMALL
from likely.engine.sweep import TINY
from likely.errors import QueryError
from likely.inference.circuits import Circuit, conjuncts
from likely.inference.findings import Finding, Given, Holds, findings_of, read_findings
from likely.inference.goals import Goal
from likely.inference.planning import remember
from likely.inference.queries import Context
from likely.language.binding import Compound, variables_in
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
        return [f for f in read_findings(asked, context.variables) if isinstance(f, Holds)], []
    question = as_question(asked)
    variables = context.variables
    return findings_of(question.subjects, variables), findings_of(question.conditions, variables)


def prepared_event(context: Context, asked: Askable) -> _ByMarginal | _ByTotals:
    key = asked if type(asked) is str else asked.expression if isinstance(asked, Event) else None
    prepared: _ByMarginal | _ByTotals | None = context.prepared.get(key)
    if prepared is None:
        event, conditions = event_and_conditions(context, asked)
        whole = Compound("and", tuple([part.proposition for part in event]))
        parts = [set(variables_in(part)) for part in conjuncts(whole)]
        is_assignment = all(len(part) <= 1 for part in parts) and len(set().union(*parts)) != 1
        prepared = (
            _ByTotals(context, event, conditions)
            if is_assignment
            else _ByMarginal(context, whole, conditions)
        )
        if key is not None:
            remember(context.prepared, key, prepared)
    return prepared


class _ByMarginal:
    """The event is some states of one variable, which may be a gate."""

    def __init__(self, context: Context, event: Compound, conditions: list[Holds]) -> None:
        circuit = Circuit(len(context.factors.sizes))
        term = circuit.term(event)
        assert term.variable is not None
        self._true = [state for state, holds in enumerate(term.values) if holds]
        self._false = [state for state, holds in enumerate(term.values) if not holds]
        self._query = context.query(Goal(wanted=(term.variable,)), circuit.gates, conditions)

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
