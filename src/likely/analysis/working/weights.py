"""From the prior to the answer, one finding at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise

import numpy as np

from likely.analysis.questions import Case, EventCase
from likely.analysis.working.notation import Notation, from_log
from likely.analysis.working.relevance import Relevance
from likely.inference.distributions import Subject, distribution
from likely.inference.findings import Finding
from likely.views.documents import Grid, Step
from likely.views.text import number

_MOST_ROWS = 15
_MOST_COLUMNS = 8
_TITLE = "The weight of each finding"

Group = tuple[str, list[Finding]]


def of_event(case: EventCase, notation: Notation, relevance: Relevance) -> list[Step]:
    def strengths(findings: Sequence[Finding]) -> list[float]:
        answer = case.belief(findings)
        return [abs(answer.weight_since(each)) for each in case.beliefs_without_each(findings)]

    groups = _groups(case, relevance, strengths)
    if not groups:
        return []
    beliefs = [case.belief(known) for known in _so_far(groups)]
    rows = [("before any", "", "", from_log(beliefs[0].true))]
    for (name, _), (before, after) in zip(groups, pairwise(beliefs), strict=True):
        weight = after.weight_since(before)
        change = f"{after.since(before):+.6g}" if weight else "0"
        rows.append((name, from_log(weight), change, from_log(after.true)))
    lead = (
        f"Each finding multiplies the odds on {notation.event} by its weight, given the findings "
        "above it. The changes add up to the answer."
    )
    grid = Grid(("finding", "weight", "change", "probability"), tuple(rows), 3, (len(groups),))
    return [Step(_TITLE, (lead, grid))]


def of_table(case: Case, subjects: tuple[Subject, ...], relevance: Relevance) -> list[Step]:
    answer = distribution(case.context, subjects, case.findings)

    def chances(findings: Sequence[Finding]) -> np.ndarray:
        return distribution(case.context, subjects, findings).to_numpy().ravel()

    def strengths(findings: Sequence[Finding]) -> list[float]:
        prior = chances([])
        return [float(np.abs(chances([finding]) - prior).sum()) for finding in findings]

    groups = _groups(case, relevance, strengths)
    if not groups:
        return []
    shown = np.sort(np.argsort(-answer.to_numpy().ravel(), kind="stable")[:_MOST_COLUMNS])
    labels = [", ".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in answer]
    names = ["before any", *(name for name, _ in groups)]
    rows = [
        (name, *map(number, chances(known)[shown]))
        for name, known in zip(names, _so_far(groups), strict=True)
    ]
    lead = "The probabilities after each finding, with those above it."
    if len(shown) < len(labels):
        lead += f" The {len(shown)} likeliest outcomes are shown."
    grid = Grid(("finding", *(labels[at] for at in shown)), tuple(rows), len(shown), (len(groups),))
    return [Step(_TITLE, (lead, grid))]


def _groups(
    case: Case, relevance: Relevance, strengths: Callable[[Sequence[Finding]], list[float]]
) -> list[Group]:
    """The findings that matter, as given. Of many, the strongest, and then the rest as one."""
    findings = [finding for finding in case.findings if relevance.matters(finding)]
    if len(findings) <= _MOST_ROWS:
        return [(finding.text, [finding]) for finding in findings]
    ranked = [findings[at] for at in np.argsort(-np.array(strengths(findings)), kind="stable")]
    first, rest = ranked[: _MOST_ROWS - 1], ranked[_MOST_ROWS - 1 :]
    return [*((each.text, [each]) for each in first), (f"the other {len(rest):,} findings", rest)]


def _so_far(groups: Sequence[Group]) -> list[list[Finding]]:
    return list(accumulate((findings for _, findings in groups), initial=[]))
