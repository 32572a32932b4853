"""Events as areas: Venn diagrams, and the square of Bayes' rule."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle, Patch, Rectangle

from likely.plots import style
from likely.plots.style import lettering, percent
from likely.views.palette import INK, LINE, MUTED, PAPER, SKY, tint

Region = tuple[bool, ...]  # Whether it lies within each circle.

_CENTRES: dict[int, list[tuple[float, float]]] = {
    1: [(0, 0)],
    2: [(-0.55, 0), (0.55, 0)],
    3: [(-0.55, 0.32), (0.55, 0.32), (0, -0.635)],
}
_PLACES = {
    "1": (0, 0),
    **{"10": (-1, 0), "01": (1, 0), "11": (0, 0)},
    **{"100": (-1, 0.56), "010": (1, 0.56), "001": (0, -1.15), "111": (0, 0)},
    **{"110": (0, 0.7), "101": (-0.62, -0.38), "011": (0.62, -0.38)},
}
_SIDE = 2.3


def venn(
    names: Sequence[str],
    chances: Mapping[Region, float],
    shaded: Collection[Region] | None,
    ax: Axes | None,
) -> Axes:
    """Circles of one size, for no circles can be to scale. Each region has its probability."""
    labels = [style.wrapped(name, 26).splitlines() for name in names]
    centres = _CENTRES[len(names)]
    top = centres[0][1] + 1.36 + 0.16 * max(map(len, labels[:2]))
    bottom = -2 - 0.16 * len(labels[2]) if len(names) == 3 else -1.3
    ax = style.axes(ax, 5.4, 0.7 + (top - bottom) * 1.15)
    frame = Rectangle((-_SIDE, bottom), 2 * _SIDE, top - bottom, fc=PAPER, ec=LINE, clip_on=False)
    ax.add_patch(frame)
    if shaded:
        _shade(ax, centres, shaded, bottom, top)
    for at, (x, y) in enumerate(centres):
        hue = style.colour(at)
        ax.add_patch(Circle((x, y), 1, fc=(hue, 0.14 * (shaded is None)), ec=hue, lw=2, zorder=2))
        total = sum(chance for region, chance in chances.items() if region[at])
        place = (x, y - 1.07, "top") if at == 2 else (x * 2.05, y + 1.07, "bottom")
        text = "\n".join([*labels[at], percent(total)])
        ax.text(*place[:2], text, ha="center", va=place[2], **lettering(9, fontweight="bold"))
    for region, chance in chances.items():
        x, y = _PLACES.get("".join(str(int(each)) for each in region), (1.92, bottom + 0.2))
        ax.text(x, y, percent(chance), ha="center", va="center", **lettering())
    ax.set(xlim=(-_SIDE, _SIDE), ylim=(bottom, top), aspect="equal")
    ax.set_axis_off()
    return ax


def _shade(
    ax: Axes,
    centres: Sequence[tuple[float, float]],
    regions: Collection[Region],
    bottom: float,
    top: float,
) -> None:
    x, y = np.meshgrid(np.linspace(-_SIDE, _SIDE, 160), np.linspace(bottom, top, 160))
    within = np.array([1 - np.hypot(x - at[0], y - at[1]) for at in centres])
    signs = np.where(list(regions), 1, -1)[:, :, None, None]
    depth = (signs * within).min(axis=1).max(axis=0)
    ax.contourf(x, y, depth, levels=[-1e-3, 10], colors=[tint(SKY, 0.45)], zorder=1.5)


class Hypothesis(NamedTuple):
    name: str
    prior: float
    likelihood: float
    posterior: float


def bayes(hypotheses: Sequence[Hypothesis], evidence: str, ax: Axes | None) -> Axes:
    """A column for each hypothesis, as wide as its prior and filled as high as its likelihood."""
    ax = style.axes(ax, 8.2, max(4.6, 1.2 + 0.62 * len(hypotheses)))
    left, entries = 0.0, []
    for at, (name, prior, likelihood, posterior) in enumerate(hypotheses):
        hue = style.colour(at)
        ax.add_patch(Rectangle((left, 0), prior, 1, fc=tint(hue, 0.16), lw=0))
        ax.add_patch(Rectangle((left, 0), prior, likelihood, fc=hue, ec=hue, lw=0.6, zorder=2))
        if prior > 0.16:
            level, side = (likelihood + 0.015, "bottom") if likelihood < 0.9 else (0.86, "top")
            plate = {"boxstyle": "round,pad=0.25", "fc": PAPER, "lw": 0} if side == "top" else None
            area = percent(prior * likelihood)
            ax.text(left + prior / 2, level, area, ha="center", va=side, bbox=plate, **lettering())
        product = f"{percent(prior)} × {percent(likelihood)} = {percent(prior * likelihood)}"
        text = f"{style.short(name, 40)}\n{product}\n{percent(posterior)} of the dark area"
        entries.append((Patch(color=hue), text if prior else f"{style.short(name, 40)}\nprior 0%"))
        left += prior
    ax.set(xlim=(-0.004, 1.004), ylim=(0, 1), aspect="equal")
    for axis in "xy":
        style.rule(ax, axis, percents=True)
    ax.grid(False)
    ax.set_xlabel("prior", **lettering(color=MUTED))
    ax.set_ylabel(style.wrapped(f"likelihood of {evidence}", 44, 2), **lettering(color=MUTED))
    style.add_legend(ax, entries, "prior × likelihood", labelspacing=1, labelcolor=INK)
    return ax
