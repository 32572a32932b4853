"""The least and the greatest value of a probability."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from likely.views.text import number

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Bounds:
    """The probability is certain to lie from `lower` to `upper`.

    `exact` means that both ends are reached. Otherwise the search was cut short, and `inner` is the
    widest interval whose ends were reached: each true end lies between its inner and outer value.
    """

    lower: float
    upper: float
    exact: bool
    inner: tuple[float, float]

    @staticmethod
    def reached(lower: float, upper: float) -> Bounds:
        return Bounds(lower, upper, True, (lower, upper))

    def plot(self, label: str = "", *, ax: Axes | None = None) -> Axes:
        """Draw it on the line from 0 to 1. `plots.ranges` draws several."""
        from likely.plots.spans import ranges

        return ranges({label: self}, ax)

    def __iter__(self) -> Iterator[float]:
        return iter((self.lower, self.upper))

    def __repr__(self) -> str:
        text = f"[{number(self.lower)}, {number(self.upper)}]"
        if self.exact:
            return text
        least, most = map(number, self.inner)
        return f"{text} (outer bounds; the exact ones enclose [{least}, {most}])"
