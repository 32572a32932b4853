"""Densities, with an event shaded."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from likely.arrays import Floats
from likely.plots import style
from likely.plots.style import lettering
from likely.views.palette import BELIEF, MUTED, tint

_TAIL = 2e-4


def density(
    shown: Any,
    name: str,
    ax: Axes | None = None,
    note: str = "",
    part: tuple[Any, float] | None = None,
) -> Axes:
    """`part` is the distribution given an event, and the event's probability: the shaded area."""
    ax = style.axes(ax, 6.4, 3.6)
    x = _places([shown, *(part or ())[:1]])
    heights = _on(shown.pdf, x)
    ax.fill_between(x, heights, color=tint(BELIEF, 0.1), linewidth=0)
    if part:
        ax.fill_between(x, _on(part[0].pdf, x) * part[1], color=tint(BELIEF, 0.6), linewidth=0)
    ax.plot(x, heights, color=BELIEF, linewidth=1.8)
    ax.set(xlim=(x[0], x[-1]), ylim=(0, heights.max() * 1.06))
    style.rule(ax, "y")
    ax.tick_params(axis="y", length=0)
    ax.set_xlabel(style.short(name, 60), **lettering(color=MUTED))
    ax.set_ylabel("density", **lettering(color=MUTED))
    moments = f"mean {shown.mean:.5g}, sd {shown.sd:.4g}"
    style.entitle(ax, f"Density of {name}", f"{note}; {moments}" if note else moments)
    return ax


def _places(shown: list[Any]) -> Floats:
    """Even steps, and quantiles so that no narrow peak falls between them."""
    shares = np.linspace(_TAIL, 1 - _TAIL, 101)
    quantiles = np.concatenate([_on(each.quantile, shares) for each in shown])
    room = 0.04 * np.ptp(quantiles)
    return np.union1d(np.linspace(quantiles.min() - room, quantiles.max() + room, 1201), quantiles)


def _on(function: Callable[[Floats], Any], x: Floats) -> Floats:
    return np.asarray(function(x), float)
