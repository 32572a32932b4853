"""Fuzzy sets, relations and the terms of a variable."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from likely.errors import QueryError
from likely.fuzzy.finite import FuzzySet
from likely.fuzzy.reals import RealSet
from likely.fuzzy.relations import Relation
from likely.fuzzy.variables import Variable, as_output, shown
from likely.plots import style, tables
from likely.plots.style import lettering, short
from likely.views.palette import MUTED

Hedge = str | float

_DASHES = ("solid", (0, (5, 2)), (0, (1.2, 1.6)), (0, (6, 2, 1.2, 2)))
_MOST_LISTED = 12


def graded(fuzzy: Any, hedges: Sequence[Hedge], ax: Axes | None) -> Axes:
    """A set of numbers as a curve, a finite set as bars, and a relation as a heat map."""
    if isinstance(fuzzy, RealSet):
        return terms({str(fuzzy): fuzzy}, (fuzzy.low, fuzzy.high), hedges, ax)
    if isinstance(fuzzy, FuzzySet):
        return _finite(fuzzy, hedges, ax)
    if hedges:
        raise QueryError("A heat map shows one relation. Draw `relation.hedge(...)` instead.")
    assert isinstance(fuzzy, Relation)
    rows, columns = [[short(each) for each in side] for side in (fuzzy.rows, fuzzy.columns)]
    return tables.heat_map(rows, columns, fuzzy.to_numpy(), ax, percents=False)


def _finite(fuzzy: FuzzySet, hedges: Sequence[Hedge], ax: Axes | None) -> Axes:
    """A mark for each element, for bars would suggest parts of a whole."""
    labels = [short(element, 24) for element in fuzzy.universe]
    ax = style.axes(ax, 6.6, 3.4)
    entries = []
    for at, (hedge, each) in enumerate([("as it is", fuzzy), *_hedged(fuzzy, hedges)]):
        x = np.arange(len(labels)) + (at - len(hedges) / 2) * 0.6 / (len(hedges) + 1)
        hue, size = style.colour(at), 6 if len(labels) < 40 else 2
        ax.vlines(x, 0, each.to_numpy(), hue, linewidth=size / 4)
        (marks,) = ax.plot(x, each.to_numpy(), "osD^v"[at % 5], color=hue, ms=size, clip_on=False)
        entries.append((marks, hedge))
    step = math.ceil(len(labels) / 16) or 1
    crowded = max(map(len, labels), default=0) * len(labels) / step > 56
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    ax.set_xticks(range(0, len(labels), step), labels[::step], **lettering(9, **slant))
    _degrees_upwards(ax)
    if hedges:
        style.add_legend(ax, entries)
    return ax


def _hedged(fuzzy: Any, hedges: Iterable[Hedge]) -> list[tuple[str, Any]]:
    return [(h if isinstance(h, str) else f"power {h}", fuzzy.hedge(h)) for h in hedges]


def variable(given: Variable, hedges: Sequence[Hedge], ax: Axes | None) -> Axes:
    full = shown(as_output("The variable", given, None, None))
    return terms(full.terms, (full.low, full.high), hedges, ax)


def terms(
    named: Mapping[str, Any],
    ends: tuple[float, float],
    hedges: Sequence[Hedge] = (),
    ax: Axes | None = None,
    degrees: Mapping[str, float] | None = None,
    *,
    filled: bool = True,
) -> Axes:
    """A curve for each shape and a pin for each number. Formulas are only listed."""
    ax = style.axes(ax, 7.4, max(3.2, 0.4 + 0.22 * min(len(named) + len(hedges), _MOST_LISTED)))
    if any(isinstance(term, str) for term in named.values()):
        return _formulas(named, ax)
    low, high = _view(named.values(), ends)
    entries = []
    for at, (name, term) in enumerate(named.items()):
        hue, label = style.colour(at), short(name, 26)
        if isinstance(term, RealSet):
            x, y = term.on(low, high).outline()
            ax.fill_between(x, y, color=hue, alpha=0.1 * filled, linewidth=0)
            for count, (_, hedged) in enumerate(_hedged(term.on(low, high), hedges)):
                ax.plot(*hedged.outline(), color=hue, linewidth=1.3, linestyle=_dashes(count))
        else:
            x, y = np.array([term, term]), np.array([0, 1])
            ax.plot(term, 1, "o", color=hue, ms=5, clip_on=not low <= term <= high)
        (line,) = ax.plot(x, np.ma.masked_where(_is_idle(y), y), color=hue, linewidth=1.9)
        if degrees is None or degrees[name] or len(named) <= 7:
            entries.append((line, label if degrees is None else f"{label}: {degrees[name]:.2g}"))
    if len(entries) > _MOST_LISTED:
        rest = f"and {len(entries) - _MOST_LISTED + 1} more"
        entries[_MOST_LISTED - 1 :] = [(ax.plot([], [], linewidth=0)[0], rest)]
    for count, hedge in enumerate(hedges):
        (line,) = ax.plot([], [], color=MUTED, linewidth=1.3, linestyle=_dashes(count))
        entries.append((line, hedge if isinstance(hedge, str) else f"power {hedge}"))
    ax.set_xlim(low, high)
    _degrees_upwards(ax)
    if entries:
        style.add_legend(ax, entries, labelspacing=0.3)
    return ax


def _formulas(named: Mapping[str, Any], ax: Axes) -> Axes:
    lines = [short(f"{short(name, 20)} = {term}", 64) for name, term in named.items()]
    if len(lines) > _MOST_LISTED:
        lines[_MOST_LISTED - 1 :] = [f"and {len(lines) - _MOST_LISTED + 1:,} more"]
    ax.text(0, 1, "\n".join(lines), va="top", linespacing=1.35, **lettering(9))
    ax.set_axis_off()
    return ax


def _dashes(count: int) -> Any:
    return _DASHES[1 + count % 3]


def _is_idle(y: Any) -> Any:
    """Where a curve runs along zero, and would only paint over the others."""
    padded = np.pad(y, 1)
    return (padded[:-2] == 0) & (y == 0) & (padded[2:] == 0)


def _degrees_upwards(ax: Axes) -> None:
    ax.set(ylim=(0, 1.06), yticks=[0, 0.5, 1])
    ax.tick_params(axis="y", length=0)
    ax.set_ylabel("degree", **lettering(9, MUTED))
    style.rule(ax, "y")


def _view(shapes: Iterable[Any], ends: tuple[float, float]) -> tuple[float, float]:
    """The range, or where it has no end, the stretch in which anything happens."""
    if all(map(math.isfinite, ends)):
        return ends
    places = [end for end in ends if math.isfinite(end)]
    for shape in shapes:
        if isinstance(shape, RealSet):
            x, y = shape.outline()
            left, right = [np.flatnonzero(abs(y - end) > 0.005) for end in (y[0], y[-1])]
            places += [*x[left[:1] - 1], *x[right[-1:] + 1]]
        else:
            places.append(shape)
    low, high = min(places, default=0), max(places, default=1)
    room = 0.12 * (high - low) if high - low > 1e-12 * abs(high) else max(abs(high) / 10, 1)
    return max(low - room, ends[0]), min(high + room, ends[1])
