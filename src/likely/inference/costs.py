"""What answering would take."""

from __future__ import annotations

from dataclasses import dataclass

from likely.inference.findings import Given
from likely.inference.queries import Context


@dataclass(frozen=True)
class Cost:
    """The plan for all marginals: its multiplications, bytes, largest table and slices."""

    work: float
    memory: int
    largest_table: int
    slices: int


def cost_of_marginals(context: Context, given: Given) -> Cost:
    _, plan, _ = context.all_marginals.ready(given)
    return Cost(plan.products, plan.nbytes, int(plan.machine.tree.largest), plan.slices)
