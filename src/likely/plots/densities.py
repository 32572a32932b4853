"""Densities, with an event shaded."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes

from likely.arrays import Floats
from likely.plots import style
from likely.plots.style import lettering, percent
from likely.views.palette import BELIEF, MUTED, tint

if TYPE_CHECKING:
    from likely.results.densities import Density

_SHARES = np.array([1e-4, 0.01, *np.linspace(0.04, 0.96, 24), 0.99, 1 - 1e-4])


def density(
    shown: Density,
    ax: Axes | None = None,
    note: str = "",
    part: tuple[Density, float] | None = None,
) -> Axes:
    """`part` is the distribution given an event, and the event's probability: the shaded area."""
    ax = style.axes(ax, 6.4, 3.6)
    x = _places([shown, part[0]] if part else [shown])
    heights = shown.pdf(x)
    is_finite = np.isfinite(heights)
    top = _height(x[is_finite], heights[is_finite])
    _mark_atoms(ax, shown, x[~is_finite], top)
    x, heights = x[is_finite], heights[is_finite]
    ax.fill_between(x, heights, color=tint(BELIEF, 0.1), linewidth=0)
    if part:
        ax.fill_between(x, part[0].pdf(x) * part[1], color=tint(BELIEF, 0.6), linewidth=0)
    ax.plot(x, heights, color=BELIEF, linewidth=1.8)
    ax.set(xlim=(x[0], x[-1]), ylim=(0, top * 1.1))
    style.rule(ax, "y")
    ax.tick_params(axis="y", length=0)
    ax.set_xlabel(style.short(shown.name, 60), **lettering(color=MUTED))
    ax.set_ylabel("density", **lettering(color=MUTED))
    moments = shown.to_dict(quantiles=False).items()
    facts = ", ".join(f"{name} {value:.5g}" for name, value in moments if value is not None)
    style.entitle(ax, f"Density of {shown.name}", "; ".join(filter(None, [note, facts])))
    return ax


def _places(shown: list[Density]) -> Floats:
    """Even steps that leave out heavy tails, and quantiles so that no narrow peak is missed."""
    quantiles = np.array([each.quantile(_SHARES) for each in shown])
    reach = 0.5 * (quantiles[:, -5] - quantiles[:, 4])  # Of the middle 76%.
    left = np.maximum(quantiles[:, 1], quantiles[:, 2] - reach).min()
    right = np.minimum(quantiles[:, -2], quantiles[:, -3] + reach).max()
    room = 0.3 * (right - left) or max(abs(left) / 10, 1)
    low = max(left - room, quantiles.min() - room / 5)
    high = min(right + room, quantiles.max() + room / 5)
    inner = quantiles[(quantiles > low) & (quantiles < high)]
    return np.union1d(np.linspace(low, high, 1201), [*inner, *np.nextafter(inner, high)])


def _height(x: Floats, heights: Floats) -> float:
    """The highest point, unless a pole at the edge of the support would flatten all the rest."""
    padded = np.pad(heights, 3)
    clear = np.lib.stride_tricks.sliding_window_view(padded, 7).min(axis=1) > 0
    is_pole = heights.max() * np.ptp(x) > 40 and not clear[heights.argmax()] and clear.any()
    return float(min(heights.max(), 12 / np.ptp(x)) if is_pole else heights.max()) or 1.0


def _mark_atoms(ax: Axes, shown: Density, places: Floats, top: float) -> None:
    """A value with a probability of its own has no density. It gets a pin, and its number."""
    for at in places:
        if (mass := shown.cdf(at) - shown.cdf(np.nextafter(at, -np.inf))) > 1e-9:
            ax.plot([at, at], [0, top], "-o", color=BELIEF, linewidth=1.8, markevery=[1])
            style.write_beside(ax, percent(mass), (at, top), (7, 0), size=9)
