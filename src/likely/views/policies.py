"""Policies as plain text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from likely.errors import listing
from likely.structure.variables import State
from likely.views.text import columns, printable

MOST_ROWS = 40
_DIGITS = 6


class Row(NamedTuple):
    situation: tuple[State, ...]
    best: list[State]
    utilities: list[float]


def amount(utility: float, digits: int = _DIGITS) -> str:
    """Six significant digits. An amount under 1e15 keeps all those before the point."""
    text = f"{utility + 0.0:.{digits}g}"
    return f"{utility:.0f}" if "e+" in text and abs(utility) < 1e15 else text


def amounts(row: Row) -> list[str]:
    """With as many digits as it takes to tell the best options from the others."""
    ranked = sorted(row.utilities, reverse=True)
    rival = ranked[len(row.best) : len(row.best) + 1]
    digits = _DIGITS
    while rival and digits < 16 and amount(ranked[0], digits) == amount(rival[0], digits):
        digits += 1
    return [amount(utility, digits) for utility in row.utilities]


def policy_heading(decision: str, counted: Sequence[str] | None) -> str:
    """`counted` names the utilities in the figures, unless those are all that the model has."""
    if counted is not None and not counted:
        return f"{decision} affects no utility, so any option will do."
    source = f" from {listing(counted, 4)}" if counted else ""
    return f"{decision}, with each option's expected utility{source}:"


def policy_text(
    decision: str,
    observes: Sequence[str],
    options: Sequence[State],
    counted: Sequence[str] | None,
    rows: Iterable[Row],
    count: int,
) -> str:
    heading = policy_heading(decision, counted)
    if counted is not None and not counted:
        return printable(heading)
    lines = [(*row.situation, " or ".join(map(str, row.best)), *amounts(row)) for row in rows]
    table = columns([(*observes, "best", *(f"if {option}" for option in options)), *lines])
    rest = f"\n... and {count - len(lines):,} more rows" if count > len(lines) else ""
    return f"{printable(heading)}\n{table}{rest}"


def solution_heading(utility: float, *, exact: bool) -> str:
    heading = f"Expected utility: {amount(utility)}"
    if not exact:
        heading += " (a local optimum: changing several policies at once might do better)"
    return heading


def solution_text(utility: float, policies: Sequence[str], hidden: int, *, exact: bool) -> str:
    rest = [f"... and {hidden:,} more decisions"] if hidden else []
    return "\n\n".join([solution_heading(utility, exact=exact), *policies, *rest])
