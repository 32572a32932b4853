"""Every variable's marginal."""

from __future__ import annotations

import numpy as np

from likely.arrays import Floats
from likely.engine.search import rough_products
from likely.inference.findings import Given
from likely.inference.goals import Goal, pose
from likely.inference.queries import Context, Query
from likely.progress import Progress
from likely.structure.graphs import reachable

_PRODUCTS_PER_TABLE = 3e4  # What planning costs.


def marginals_in_parts(context: Context, given: Given) -> Floats:
    """For a network too entangled for one plan to be cheap.

    A variable's marginal needs only its own ancestors and those of the evidence, and many such
    parts may be far cheaper than the whole.
    """
    whole = context.all_marginals.under(given)
    parts = _cheaper_parts(whole)
    if parts is None:
        return whole.answer(None)[1]
    slots = context.variables.slots
    results = np.empty(slots[-1])
    with Progress("Computing", len(parts)) as progress:
        for part in parts:
            places = np.concatenate([np.arange(slots[v], slots[v + 1]) for v in part])
            query = Query(context, Goal(wanted=part), (), whole.evidence.findings)
            results[places] = query.answer(None)[1]
            progress.advance()
    return results


def _cheaper_parts(whole: Query) -> list[tuple[int, ...]] | None:
    factors, visible = whole.factors, len(whole.context.variables)
    touched, fixed = whole.pattern({})

    def products(wanted: tuple[int, ...]) -> float:
        problem = pose(factors, Goal(wanted=wanted), touched, fixed)
        return rough_products(problem) + _PRODUCTS_PER_TABLE * len(problem.scopes)

    budget, spent = products(tuple(range(visible))), 0.0
    parts, covered = [], set[int]()
    for variable in reversed(factors.order):
        if variable < visible and variable not in covered:
            ancestors = reachable(factors.parents, [variable])
            parts.append(tuple(sorted(v for v in ancestors - covered if v < visible)))
            covered |= ancestors
            spent += products(parts[-1])
            if spent >= budget:
                return None
    return parts
