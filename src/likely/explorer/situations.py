"""From a request's findings to the model and the evidence that answer it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import likely as lk
from likely.explorer.schemas import Findings

T = TypeVar("T")


@dataclass(frozen=True)
class Situation:
    """`following` names the decisions that the model replaces with their best policies."""

    model: Any
    given: Any
    following: list[str]


def as_stated(model: lk.Model, findings: Findings) -> Situation:
    actions = [lk.do(findings.do)] if findings.do else []
    return Situation(model, [*actions, findings.evidence] if actions else findings.evidence, [])


def under_policy(model: lk.Model, findings: Findings) -> Situation:
    """Each open decision takes what is best, knowing the findings."""
    stated = as_stated(model, findings)
    if not isinstance(model, lk.Network) or not model.decisions or not model.utilities:
        return stated
    solution = solved(model, findings)
    if not solution.policies:
        return stated
    return Situation(solution.network, stated.given, list(solution.policies))


def solved(network: lk.Network, findings: Findings) -> lk.Solution:
    try:
        return network.solve(as_stated(network, findings).given)
    except lk.QueryError:
        _check_in_order(network, findings)
        raise


def _check_in_order(network: lk.Network, findings: Findings) -> None:
    """The library's own refusal gives advice that only a Python program can follow."""
    known = {*findings.evidence, *findings.do}
    for name in sorted(findings.evidence.keys() - network.decisions):
        waiting, passed = list(network.parents(name)), set(known)
        while waiting:
            if (cause := waiting.pop()) in passed:
                continue
            if cause in network.decisions:
                raise lk.QueryError(
                    f"{name} can only be seen after {cause} is decided, so a finding on it needs "
                    f"a choice for {cause} too."
                )
            passed.add(cause)
            waiting += network.parents(cause)


def answered(model: lk.Model, findings: Findings, ask: Callable[[Situation], T]) -> T:
    """The model's own answer or, where that awaits a decision, the one under the best policies."""
    try:
        return ask(as_stated(model, findings))
    except lk.QueryError:
        situation = under_policy(model, findings)
        if not situation.following:
            raise
        return ask(situation)
