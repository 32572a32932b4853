"""A fuzzy controller: its terms, the rules that fire, and its surface."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from likely.errors import QueryError, listing, suggestion
from likely.fuzzy.controller import Controller
from likely.fuzzy.results import Firing, Surface
from likely.plots import memberships, style, tables
from likely.plots.memberships import Hedge
from likely.plots.style import lettering, short
from likely.views.palette import BELIEF, GREY, INK, MUTED, PAPER, TRACK, tint

MOST_PANELS = 24
_MOST_RULES = 10
# In inches.
_COLUMN, _PANEL, _LEFT, _HEADING, _TICKS, _RULE = 5.6, 1.35, 0.6, 0.38, 0.36, 0.4


def plot(
    controller: Controller,
    names: Sequence[str],
    given: Mapping[str, float] | None,
    kind: str | None,
    hedges: Sequence[Hedge],
    ax: Axes | None,
) -> Axes:
    kind = kind or ("rules" if given else "terms")
    tables.checked_kind(kind, ("terms", "rules", "surface"), "A controller")
    variables = {**controller.inputs, **controller.outputs}
    for name in names:
        if name not in variables:
            hint = suggestion(name, variables) or f" There are: {listing(variables)}."
            raise QueryError(f"The controller has no variable {name!r}.{hint}")
    if kind == "surface":
        inputs = [name for name in names if name in controller.inputs]
        outputs = [name for name in names if name not in inputs]
        if len(outputs) > 1:
            raise QueryError(f"A surface shows one output; found {listing(outputs)}.")
        found = controller.surface(*inputs, at=given, points=121)
        ax = surface(found, next(iter(outputs), None), ax)
        style.entitle(ax, next(iter(outputs or found.values)), _held(controller, found, given))
        return ax
    firing = controller.explain(given or {}) if kind == "rules" else None
    hedges = [hedges] if isinstance(hedges, str | float | int) else hedges
    return _sheet(controller, list(dict.fromkeys(names or variables)), firing, hedges, ax)


def _held(controller: Controller, found: Surface, given: Mapping[str, float] | None) -> str:
    still = [f"{name} = {value:g}" for name, value in (given or {}).items()]
    if len(found.axes) + len(still) < len(controller.inputs):
        still.append("other inputs in the middle of their ranges")
    return f"with {', '.join(still)}" if still else ""


def surface(found: Surface, output: str | None, ax: Axes | None) -> Axes:
    """A curve over one input. Over two, a map or, in a 3-D Axes, a landscape."""
    output = next(iter(found.values)) if output is None else output
    if output not in found.values or len(found.axes) > 2:
        raise QueryError(f"A surface has one or two inputs, and one of {listing(found.values)}.")
    values = np.ma.masked_invalid(found.values[output])
    labels, places = [*found.axes, output], list(found.axes.values())
    drawn: Any = style.axes(ax, 6.2, 4.8 if len(places) == 2 else 3.6)
    if len(places) == 1:
        drawn.plot(places[0], values, color=BELIEF, linewidth=1.9)
        style.rule(drawn, "y")
    elif drawn.name == "3d":
        grid = np.meshgrid(*places, indexing="ij")
        drawn.plot_surface(*grid, values.filled(np.nan), cmap=style.SHADES, linewidth=0)
        drawn.set_zlabel(short(output), **lettering(color=MUTED))
    else:
        _map(drawn, places, values)
    drawn.set_xlabel(short(labels[0], 50), **lettering(color=MUTED))
    drawn.set_ylabel(short(labels[1], 36), **lettering(color=MUTED))
    style.entitle(drawn, output)
    return drawn


def _map(ax: Axes, places: Sequence[Any], values: Any) -> None:
    if values.mask.any():
        ax.patch.set(hatch="////", edgecolor=GREY)
    if values.count():
        filled = ax.contourf(*places, values.T.round(12), levels=14, cmap=style.SHADES)
        ax.contour(filled, colors=PAPER, linewidths=0.5, alpha=0.6, linestyles="solid")
        tables.add_scale(ax, filled)
    ax.set(xlim=places[0][[0, -1]], ylim=places[1][[0, -1]])


def _sheet(
    controller: Controller,
    names: list[str],
    firing: Firing | None,
    hedges: Sequence[Hedge],
    ax: Axes | None,
) -> Axes:
    """Panels within one Axes: the inputs, then the rules if any fire, then the outputs."""
    if len(names) > MOST_PANELS:
        raise QueryError(f"A picture holds {MOST_PANELS} variables, not {len(names)}. Name some.")
    if len(names) == 1 and not firing:
        return _panel(controller, names[0], None, hedges, ax)
    across = 2 if len(names) > 3 else 1
    ins = [name for name in names if name in controller.inputs]
    rows: list[list[str]] = [ins[at : at + across] for at in range(0, len(ins), across)]
    rows += [[]] if firing else []
    outs = [name for name in names if name not in ins]
    rows += [outs[at : at + across] for at in range(0, len(outs), across)]
    variables = {**controller.inputs, **controller.outputs}
    lines = [max([len(variables[name].terms) for name in row], default=0) for row in rows]
    rules = _RULE * max(min(len(firing.fired), _MOST_RULES), 1) if firing else 0
    heights = [max(_PANEL, 0.18 * (min(n, 12) + len(hedges))) if n else rules for n in lines]
    listed = max(len(short(term, 26)) for name in names for term in variables[name].terms)
    legend = 0.85 + max(listed + 8 * bool(firing), 9) / 13.5
    column = _LEFT + _COLUMN / across**0.6 + legend
    width, height = column * across, sum(heights) + len(rows) * (_HEADING + _TICKS)
    ax = style.whole_figure(ax, width, height)
    ax.set_axis_off()
    top = height
    for row, tall in zip(rows, heights, strict=True):
        top -= _HEADING + tall
        for at, name in enumerate(row):
            box = (at * column + _LEFT, top, column - _LEFT - legend, tall)
            inset = ax.inset_axes(tuple(np.divide(box, (width, height) * 2)))
            _panel(controller, name, firing, hedges, inset)
        if firing and not row:
            box = (_LEFT, top - _TICKS / 2, width - _LEFT - 0.1, tall + _TICKS / 2)
            _rules(firing, ax.inset_axes(tuple(np.divide(box, (width, height) * 2))), box[2])
        top -= _TICKS
    return ax


def _panel(
    controller: Controller,
    name: str,
    firing: Firing | None,
    hedges: Sequence[Hedge],
    ax: Axes | None,
) -> Axes:
    variable = {**controller.inputs, **controller.outputs}[name]
    degrees = firing.degrees.get(name) if firing else None
    result = firing.sets.get(name) if firing else None
    ends = (variable.low, variable.high)
    ax = memberships.terms(variable.terms, ends, hedges, ax, degrees, filled=result is None)
    title = short(name, 34)
    if result is not None:
        x, y = result.outline()
        ax.fill_between(x, y, color=tint(MUTED, 0.55), linewidth=0, zorder=1)
        ax.set_ylim(0, 1.06 * max(y.max(), 1))
    if firing:
        value = {**firing.inputs, **firing.outputs}[name]
        title += " has no value" if value is None else f" = {value:.4g}"
        if value is not None and ax.axison:
            _mark(ax, value, degrees or {})
    ax.set_title(title, loc="left", **lettering(10.5, fontweight="bold"))
    return ax


def _mark(ax: Axes, value: float, degrees: Mapping[str, float]) -> None:
    low, high = ax.get_xlim()
    room = 0.03 * (high - low)
    ax.set_xlim(value - room if value < low else low, value + room if value > high else high)
    ax.axvline(value, color=INK, linewidth=1.3, marker="v", markevery=[1], clip_on=False)
    for at, degree in enumerate(degrees.values()):
        if degree:
            ax.plot(value, degree, "o", color=style.colour(at), mec=PAPER, ms=7, clip_on=False)


def _rules(firing: Firing, ax: Axes, inches: float) -> None:
    fired = firing.fired[:_MOST_RULES]
    count = len(firing.fired)
    title = f"{count:,} of {len(firing.strengths):,} rules fire{'s' * (count == 1)}"
    title += f"; the strongest {_MOST_RULES}" if count > _MOST_RULES else ""
    ax.set_title(title, loc="left", **lettering(10.5, fontweight="bold"))
    for row, rule in enumerate(fired):
        ax.barh(row, 1, 0.36, color=TRACK)
        ax.barh(row, min(rule.strength, 1), 0.36, color=BELIEF)
        style.write_beside(ax, f"{rule.strength:.2g}", (1, row), (5, 0), size=9)
        text = style.wrapped(f"{rule.number}. {rule.text}", int((inches - 1.8) * 14), 2)
        ax.text(1.8, row, text, va="center", **lettering(9))
    ax.set(xlim=(0, inches), ylim=(max(len(fired), 1) - 0.5, -0.5))
    ax.set_axis_off()
