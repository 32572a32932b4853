"""Likelihoods whose logarithms may be millions apart, as those of sharp measurements are."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np

from likely.arrays import Floats
from likely.errors import TooLarge
from likely.inference.findings import Finding, Weighs
from likely.inference.goals import Goal
from likely.inference.queries import Context

_FLOORS = (1_800.0, 1_800.0, 300_000.0)  # The engine's work grows with the span of the logarithms.
_NEGLIGIBLE = 800.0


def with_weights(
    prior: Context, findings: Sequence[Finding], weights: Mapping[int, Floats]
) -> tuple[Context, float, float]:
    """The context under findings and log weights, what they were lowered by, and its log total.

    Weights below a floor are raised to it. That is kept only if all such worlds together are then
    still too light to show in any float.
    """
    soft = sum(float(each.logs.max()) for each in findings if isinstance(each, Weighs))
    for attempt, floor in enumerate(_FLOORS):
        if attempt == 1:
            weights = _only_possible(prior, findings, weights)
        tops = {variable: float(logs.max()) for variable, logs in weights.items()}
        if -math.inf in tops.values():
            return prior, 0.0, -math.inf
        lowered = {variable: logs - tops[variable] for variable, logs in weights.items()}
        raised = {v: np.where(w > -math.inf, np.maximum(w, -floor), w) for v, w in lowered.items()}
        context = _under(prior, findings, raised)
        total = context.total.log_total(None)
        is_whole = all((raised[variable] == logs).all() for variable, logs in lowered.items())
        if is_whole or total == -math.inf or total - soft > _NEGLIGIBLE - floor:
            return context, math.fsum(tops.values()), total
    raise TooLarge(
        "The measurements contradict each other by many hundreds of standard deviations, which is "
        "past the limit. Check their values and units."
    )


def _under(prior: Context, findings: Sequence[Finding], weights: Mapping[int, Floats]) -> Context:
    return prior.under([*findings, *(Weighs("a density", v, logs) for v, logs in weights.items())])


def _only_possible(
    prior: Context, findings: Sequence[Finding], weights: Mapping[int, Floats]
) -> dict[int, Floats]:
    """Without the states that the rest of the evidence rules out."""
    supports = {v: np.where(logs > -math.inf, 0.0, logs) for v, logs in weights.items()}
    query = _under(prior, findings, supports).query(Goal(wanted=tuple(weights)))
    parts = np.split(query.answer_in_logs(None)[1], np.cumsum([len(w) for w in weights.values()]))
    pairs = zip(weights.items(), parts, strict=False)
    return {v: np.where(part > -math.inf, logs, -math.inf) for (v, logs), part in pairs}
