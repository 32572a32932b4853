"""Spans of probability: ranges, and the tornado of sensitivity."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from likely.errors import QueryError
from likely.plots import style
from likely.plots.style import percent
from likely.views.palette import BELIEF, BLUE, INK, ORANGE, PAPER, TRACK, tint

MOST_RANGES = 60


def check_count(count: int) -> None:
    if not 0 < count <= MOST_RANGES:
        raise QueryError(f"A chart holds 1 to {MOST_RANGES} ranges; found {count:,}.")


def ranges(bounds: Mapping[str, Any], ax: Axes | None = None) -> Axes:
    """A row for each label and its `bounds`. A range that may be too wide is hatched."""
    check_count(len(bounds))
    labels = [style.wrapped(label, 40, 2) for label in bounds]
    ax = style.axes(ax, 6.4 + min(max(map(len, labels)), 40) / 13, 1.1 + 0.4 * len(labels))
    for row, each in enumerate(bounds.values()):
        lower, upper = each.lower, each.upper
        look: Any = {} if each.exact else {"hatch": "////", "edgecolor": PAPER, "linewidth": 0}
        ax.barh(row, 1, 0.42, color=TRACK)
        ax.barh(row, upper - lower, 0.42, lower, color=tint(BELIEF, 0.55), **look)
        ax.vlines([lower, upper], row - 0.29, row + 0.29, BELIEF, linewidth=2, clip_on=False)
        text = percent(lower) if lower == upper else f"{percent(lower)} to {percent(upper)}"
        style.write_beside(ax, text if each.exact else f"within {text}", (1, row), (8, 0), size=9)
    style.name_rows(ax, labels)
    style.rule(ax, "x", percents=True)
    ax.set_xlim(0, 1)
    return ax


class Swing(NamedTuple):
    """One of a network's numbers, and the answers with that number at 0 and at 1."""

    name: str
    value: float
    at_0: float
    at_1: float


def tornado(answer: float, swings: Sequence[Swing], ax: Axes | None) -> Axes:
    swings = sorted(swings, key=lambda swing: -abs(swing.at_1 - swing.at_0))
    labels = [style.wrapped(f"{each.name} = {each.value:.4g}", 52, 2) for each in swings]
    ax = style.axes(ax, 5.4 + min(max(map(len, labels)), 52) / 13, 1.7 + 0.38 * len(swings))
    ends = [end for swing in swings for end in (swing.at_0, swing.at_1)]
    for row, swing in enumerate(swings):
        ax.barh(row, swing.at_0 - answer, 0.62, answer, color=ORANGE)
        ax.barh(row, swing.at_1 - answer, 0.62, answer, color=BLUE)
        low, high = sorted((swing.at_0, swing.at_1))
        style.write_beside(ax, percent(low), (low, row), (-4, 0), size=8.5)
        style.write_beside(ax, percent(high), (high, row), (4, 0), size=8.5)
    ax.axvline(answer, color=INK, linewidth=1)
    style.name_rows(ax, labels)
    style.rule(ax, "x", percents=True)
    room = 0.2 * (max(ends) - min(ends)) or 0.01
    ax.set_xlim(min(ends) - room, max(ends) + room)
    low, high = max(min(ends) - room, 0), min(max(ends) + room, 1 + 1e-9)
    ax.set_xticks([tick for tick in ax.get_xticks() if low <= tick <= high])
    entries = [
        (Patch(color=ORANGE), "number down to 0"),
        (Patch(color=BLUE), "number up to 1"),
        (Line2D([], [], color=INK, linewidth=1), "as it is"),
    ]
    style.add_legend(ax, entries, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3,
                     borderaxespad=2, handlelength=1.2, columnspacing=1.4)  # fmt: skip
    return ax
