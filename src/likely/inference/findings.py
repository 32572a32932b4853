"""Findings: the pieces of evidence that users give, in all their forms, bound to a model."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from likely.arrays import Floats, frozen
from likely.errors import ModelError, QueryError, listing
from likely.language.binding import Bound, bind_condition, bind_proposition, one_of, variables_in
from likely.language.events import Event
from likely.language.parser import parse_conditions
from likely.language.syntax import Expression, Operation, spell, spell_name, spell_state
from likely.structure.distributions import checked_distributions
from likely.structure.variables import Variables


@dataclass(frozen=True)
class SoftEvidence:
    """What `likelihood` and `jeffrey` return."""

    rule: str
    name: str
    numbers: tuple[tuple[object, object], ...]

    def __repr__(self) -> str:
        return f"{self.rule}({self.name!r}, {dict(self.numbers)!r})"


Given: TypeAlias = (
    "str | Event | Mapping[Any, Any] | SoftEvidence | Stated | Iterable[Given] | None"
)


def likelihood(name: str, weights: Mapping[Any, float]) -> SoftEvidence:
    """A report whose chance in each state is proportional to that state's weight."""
    return _soft("likelihood", name, weights)


def jeffrey(name: str, probabilities: Mapping[Any, float]) -> SoftEvidence:
    """Evidence after which the variable has exactly this distribution (Jeffrey's rule)."""
    return _soft("jeffrey", name, probabilities)


def _soft(rule: str, name: str, numbers: object) -> SoftEvidence:
    if not isinstance(numbers, Mapping):
        raise QueryError(
            f"{rule} takes a dict of each state of {name} to a number, not {numbers!r}."
        )
    return SoftEvidence(rule, name, tuple(numbers.items()))


@dataclass(frozen=True)
class Holds:
    text: str
    proposition: Bound


@dataclass(frozen=True, eq=False)
class Weighs:
    """A likelihood, as logarithms."""

    text: str
    variable: int
    logs: Floats


@dataclass(frozen=True, eq=False)
class Becomes:
    """Jeffrey's rule, before it is turned into a likelihood."""

    text: str
    variable: int
    distribution: Floats


Finding = Holds | Weighs
Stated = Finding | Becomes


def variables_of(finding: Finding | Becomes) -> set[int]:
    if isinstance(finding, Holds):
        return set(variables_in(finding.proposition))
    return {finding.variable}


def read_findings(given: Given, variables: Variables) -> list[Finding | Becomes]:
    if given is None:
        return []
    if isinstance(given, str):
        return [*findings_of(parse_conditions(given), variables)] if given.strip() else []
    if isinstance(given, Event):
        return [*findings_of([given.expression], variables)]
    if isinstance(given, SoftEvidence):
        return [_soft_finding(given, variables)]
    if isinstance(given, Stated):
        return [given]
    if hasattr(given, "items"):
        return [_observation(name, states, variables) for name, states in given.items()]
    if isinstance(given, list | tuple):
        return [finding for part in given for finding in read_findings(part, variables)]
    raise QueryError(
        "Evidence is text, an event, a dict of variable to state, a likelihood, a jeffrey or a "
        f"list of these; found {given!r}."
    )


def findings_of(
    conditions: Iterable[Expression], variables: Variables, *, asked: bool = False
) -> list[Holds]:
    """A finding for each condition, and for each part of an `and`. `asked` ones are no evidence."""
    findings, bind = [], bind_proposition if asked else bind_condition
    for condition in conditions:
        if isinstance(condition, Operation) and condition.operator == "and":
            findings += findings_of(condition.parts, variables, asked=asked)
        else:
            findings.append(Holds(spell(condition), bind(condition, variables)))
    return findings


def _observation(name: object, states: object, variables: Variables) -> Holds:
    position = variables.index(name)
    variable = variables[position]
    if isinstance(states, Mapping):
        raise QueryError(
            f"The evidence on {variable.name} is a dict. Say what its numbers mean: "
            f"likelihood({variable.name!r}, ...) or jeffrey({variable.name!r}, ...)."
        )
    if isinstance(states, list | tuple | np.ndarray) and len(states) > len(set(states)):
        raise QueryError(f"The evidence on {variable.name} repeats a state: {listing(states)}.")
    several = isinstance(states, set | frozenset | list | tuple | range | np.ndarray)
    term = one_of(variables, position, states if several else [states])  # type: ignore[arg-type]
    names = [spell_state(s) for s, holds in zip(variable.states, term.values, strict=True) if holds]
    said = f"in ({', '.join(names)})" if several else f"= {names[0]}"
    return Holds(f"{spell_name(variable.name)} {said}", term)


def _soft_finding(evidence: SoftEvidence, variables: Variables) -> Weighs | Becomes:
    position = variables.index(evidence.name)
    variable = variables[position]
    numbers: dict[int, float] = {}
    for state, number in evidence.numbers:
        if not isinstance(number, Real) or not 0 <= float(number) < math.inf:
            raise QueryError(f"{evidence!r} holds {number!r}; it must be finite and not negative.")
        if variable.index(state) in numbers:
            raise QueryError(f"{evidence!r} names the state {state!r} twice.")
        numbers[variable.index(state)] = float(number)
    row = np.array([numbers.get(state, 0.0) for state in range(len(variable.states))])
    if evidence.rule == "jeffrey":
        try:
            (distribution,) = checked_distributions([row], lambda *_: repr(evidence))
        except ModelError as error:
            raise QueryError(str(error)) from None
        return Becomes(repr(evidence), position, distribution)
    if missing := [state for at, state in enumerate(variable.states) if at not in numbers]:
        raise QueryError(f"{evidence!r} needs a weight for {listing(missing)} too.")
    with np.errstate(divide="ignore"):
        return Weighs(repr(evidence), position, frozen(np.log(row)))
