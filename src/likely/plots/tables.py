"""Distributions over named states: bars, pies and heat maps."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from likely.arrays import Floats
from likely.errors import QueryError, TooLarge, listing, suggestion
from likely.plots import style
from likely.plots.style import lettering, percent, short
from likely.structure.variables import Variable
from likely.views.palette import BELIEF, GREY, INK, LINE, MUTED, PAPER

if TYPE_CHECKING:
    from likely.results.tables import Table

MOST_BARS = 120
MOST_SLICES = 8
MOST_MARGINAL_BARS = 300
MOST_CELLS = 1_000_000
_MOST_TICKS = 32


def checked_kind(kind: object, kinds: Sequence[str], what: str) -> str:
    if kind not in kinds:
        hint = suggestion(kind, kinds)
        raise QueryError(f"{what} is drawn as one of {listing(kinds)}; found {kind!r}.{hint}")
    return str(kind)


def table(shown: Table, kind: str | None = None, ax: Axes | None = None, note: str = "") -> Axes:
    """Bars for one variable and a heat map for several, unless `kind` says otherwise."""
    variables, values = shown.axes, shown.to_numpy()
    kind = kind or ("bar" if len(variables) == 1 else "heatmap")
    if checked_kind(kind, ("bar", "pie", "heatmap"), "A table") == "heatmap":
        cut = len(variables) // 2
        ax = grid(variables[:cut], variables[cut:], values, ax)
    else:
        most = MOST_BARS if kind == "bar" else MOST_SLICES
        labels, chances = _likeliest(variables, values, most)
        draw = bars if kind == "bar" else _pie
        ax = draw(labels, chances, ax, has_rest=values.size > most)
    style.entitle(ax, f"P({', '.join(shown.variables)})", note)
    return ax


def _label(states: Sequence[object]) -> str:
    return short(", ".join(short(state, 28) for state in states), 44)


def _likeliest(
    variables: Sequence[Variable], values: Floats, most: int
) -> tuple[list[str], list[float]]:
    """The worlds in their own order. Where there are too many, the least likely go together."""
    flat = values.ravel()
    kept = np.sort(np.argsort(-flat, kind="stable")[: most - (flat.size > most)])
    worlds = np.transpose(np.unravel_index(kept, values.shape))
    labels = [_label([v.states[s] for v, s in zip(variables, w, strict=True)]) for w in worlds]
    if others := flat.size - len(kept):
        return [*labels, f"({others:,} others)"], [*flat[kept], np.delete(flat, kept).sum()]
    return labels, flat.tolist()


def bars(
    labels: Sequence[str],
    lengths: Sequence[float],
    ax: Axes | None,
    *,
    has_rest: bool = False,
    percents: bool = True,
) -> Axes:
    widest = max(len(line) for label in labels for line in label.splitlines() or [""])
    ax = style.axes(ax, 5 + widest / 13, 1.1 + len(labels) * (0.32 if len(labels) < 16 else 0.22))
    colours = [BELIEF] * (len(labels) - has_rest) + [GREY] * has_rest
    ax.barh(range(len(labels)), lengths, height=0.66, color=colours)
    for row, length in enumerate(lengths):
        text = percent(length) if percents else f"{length:.3g}"
        style.write_beside(ax, text, (length, row), (4, 0), size=9)
    style.name_rows(ax, labels)
    style.rule(ax, "x", percents=percents)
    ax.set_xlim(0, min(max(lengths) * 1.14, 1) or 1)
    return ax


def _pie(labels: list[str], chances: list[float], ax: Axes | None, *, has_rest: bool) -> Axes:
    """The names stand in a legend, where thin slices cannot crowd them."""
    ax = style.axes(ax, 4.8 + max(map(len, labels)) / 13, 3.7)
    colours = [style.colour(at) for at in range(len(labels) - has_rest)] + [GREY] * has_rest
    edges = {"edgecolor": PAPER, "linewidth": 1.2}
    wedges = ax.pie(chances, colors=colours, startangle=90, counterclock=False, wedgeprops=edges)[0]
    plate = {"boxstyle": "round,pad=0.25", "facecolor": PAPER, "linewidth": 0, "alpha": 0.88}
    for wedge, chance in zip(wedges, chances, strict=True):
        if chance >= 0.08:
            angle = math.radians(wedge.theta1 + wedge.theta2) / 2
            x, y = 0.68 * math.cos(angle), 0.68 * math.sin(angle)
            ax.text(x, y, percent(chance), ha="center", va="center", bbox=plate, **lettering(9))
    texts = [f"{label}  ({percent(p)})" for label, p in zip(labels, chances, strict=True)]
    ax.set_adjustable("datalim")  # A box that shrank to a square would defeat the figure's layout.
    ax.update_datalim([(-1, -1), (1, 1)])
    ax.autoscale()
    entries = zip(wedges, texts, strict=True)
    style.add_legend(ax, entries, loc="center left", bbox_to_anchor=(1.02, 0.5))
    return ax


def grid(
    rows: Sequence[Variable], columns: Sequence[Variable], values: Floats, ax: Axes | None
) -> Axes:
    """A heat map with the settings of some variables down, and those of the others across."""
    if values.size > MOST_CELLS:
        raise TooLarge(
            f"A heat map holds at most {MOST_CELLS:,} cells, not {values.size:,}. Name fewer "
            "variables."
        )
    sides = [[_label(w) for w in product(*[v.states for v in side])] for side in (rows, columns)]
    ax = heat_map(sides[0], sides[1], values.reshape(len(sides[0]), -1), ax)
    ax.set_ylabel(style.wrapped(", ".join(v.name for v in rows), 26), **lettering(color=MUTED))
    ax.set_xlabel(style.wrapped(", ".join(v.name for v in columns), 50), **lettering(color=MUTED))
    return ax


def heat_map(
    rows: list[str], columns: list[str], values: Floats, ax: Axes | None, *, percents: bool = True
) -> Axes:
    """Cells hold their numbers where those fit. Otherwise a scale stands beside them."""
    is_numbered = len(columns) <= 16 and len(rows) <= 24
    width = min(max(0.72 * len(columns), 3.2), 11.5 if is_numbered else 7.5)
    height = min(max(0.42 * len(rows), 1.9), 7.5)
    longest = max(map(len, columns)) / 13
    room = width / min(len(columns), _MOST_TICKS) - 0.08
    if longest > room and max(len(word) for c in columns for word in c.split() or [""]) < room * 13:
        columns, longest = [style.wrapped(column, int(room * 13), 4) for column in columns], 0
    is_slanted = longest > room
    margin = max(max(map(len, rows)) / 13 + 0.8, is_slanted * longest * 0.8)
    ax = style.axes(ax, width + margin, height + 1.3 + is_slanted * longest * 0.65)
    top = (np.nanmax(values) or 1) if percents else 1
    blend = "nearest" if max(values.shape) < 300 else "auto"
    image = ax.imshow(values, style.SHADES, vmin=0, vmax=top, aspect="auto", interpolation=blend)
    slant: Any = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if is_slanted else {}
    for axis, labels, turn in ((ax.xaxis, columns, slant), (ax.yaxis, rows, {})):
        step = math.ceil(len(labels) / _MOST_TICKS)
        axis.set_ticks(range(0, len(labels), step), labels[::step], **lettering(9, **turn))
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    if is_numbered:
        _number_cells(ax, values, top, percents)
    else:
        add_scale(ax, image, percents=percents)
    return ax


def _number_cells(ax: Axes, values: Floats, top: float, percents: bool) -> None:
    rows, columns = values.shape
    ax.hlines(np.arange(1, rows) - 0.5, -0.5, columns - 0.5, PAPER, linewidth=2)
    ax.vlines(np.arange(1, columns) - 0.5, -0.5, rows - 0.5, PAPER, linewidth=2)
    for (row, column), value in np.ndenumerate(values):
        text = "undefined" if np.isnan(value) else percent(value) if percents else f"{value:.3g}"
        ink = PAPER if value > 0.4 * top else INK
        ax.text(column, row, text, ha="center", va="center", **lettering(9, ink))


def add_scale(ax: Axes, shaded: Any, *, percents: bool = False) -> None:
    scale: Any = ax.figure.colorbar(shaded, ax=ax, fraction=0.05, pad=0.03, aspect=28)
    scale.outline.set_visible(False)
    scale.ax.tick_params(color=LINE, labelcolor=MUTED, labelsize=9, length=3)
    if percents:
        scale.formatter = PercentFormatter(1)


def marginals(shown: Mapping[str, Any], ax: Axes | None = None, note: str = "") -> Axes:
    """A group of bars for each variable that has states."""
    groups = {
        name: _likeliest(each.axes, each.to_numpy(), MOST_SLICES)
        for name, each in shown.items()
        if not hasattr(each, "pdf")
    }
    count = sum(len(labels) for labels, _ in groups.values())
    if not 0 < count <= MOST_MARGINAL_BARS:
        raise QueryError(
            f"A chart of marginals holds 1 to {MOST_MARGINAL_BARS} bars, and this has {count:,}. "
            "Name the variables to draw, or draw the network."
        )
    texts = [f"{short(name)} = {label}" for name, (labels, _) in groups.items() for label in labels]
    ax = bars(texts, [chance for _, chances in groups.values() for chance in chances], ax)
    for end in np.cumsum([len(labels) for labels, _ in groups.values()])[:-1]:
        ax.axhline(end - 0.5, color=LINE, linewidth=0.6)
    style.entitle(ax, "Marginal probabilities", note)
    return ax


def conditional(shown: Any, ax: Axes | None = None) -> Axes:
    """A heat map with a row for each setting of the parents. An undefined row stays empty."""
    values = shown.to_numpy()
    own = tuple(range(len(shown.parents), values.ndim))
    defined = np.where(values.any(axis=own, keepdims=True), values, np.nan)
    ax = grid(shown._parents, shown._children, defined, ax)
    sides = [", ".join(names) for names in (shown.variables, shown.parents) if names]
    style.entitle(ax, f"P({' | '.join(sides)})")
    return ax
