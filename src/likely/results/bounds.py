"""The least and the greatest value of a probability."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from likely.views.text import number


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

    def __iter__(self) -> Iterator[float]:
        return iter((self.lower, self.upper))

    def __repr__(self) -> str:
        text = f"[{number(self.lower)}, {number(self.upper)}]"
        if self.exact:
            return text
        least, most = map(number, self.inner)
        return f"{text} (outer bounds; the exact ones enclose [{least}, {most}])"
