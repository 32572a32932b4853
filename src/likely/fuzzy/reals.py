"""Fuzzy sets of real numbers. A set keeps the shapes it was made from, and is never sampled."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from typing import Any, NamedTuple, Self

import numpy as np

from likely.arrays import Flags, Floats
from likely.errors import ModelError, QueryError, TooLarge
from likely.fuzzy import curves
from likely.fuzzy.algebra import Graded, checked_degree
from likely.fuzzy.finite import FuzzySet, Universe, reaches
from likely.fuzzy.landmarks import (
    boundaries,
    landmarks,
    skeleton,
    subdivided,
    turning_points,
    within,
)
from likely.fuzzy.operators import (
    DRASTIC,
    LUKASIEWICZ,
    NILPOTENT,
    NOT,
    conorm,
    hedge_code,
    hedged,
    norm,
)
from likely.structure.fuzzy.controllers import CONORMS, HEDGES, NORMS
from likely.structure.fuzzy.shapes import Shape, number_text, real

MAX_SHAPES, MAX_DEPTH = 100_000, 100


class Interval(NamedTuple):
    low: float
    high: float
    has_low: bool = True
    has_high: bool = True

    def __repr__(self) -> str:
        return f"{'(['[self.has_low]}{self.low:.12g}, {self.high:.12g}{')]'[self.has_high]}"

    def __contains__(self, x: Any) -> bool:
        above = x >= self.low if self.has_low else x > self.low
        return bool(above and (x <= self.high if self.has_high else x < self.high))


@dataclass(frozen=True)
class Node:
    operation: str  # hedge, intersection or union
    code: float
    parts: tuple[Shape | Node, ...]
    size: int
    depth: int


def node(operation: str, code: float, parts: Sequence[Shape | Node]) -> Node:
    first, rest = parts[0], parts[1:]
    size = sum(getattr(part, "size", 1) for part in parts)
    depth = 1 + max(getattr(part, "depth", 0) for part in parts)
    if rest and isinstance(first, Node) and (first.operation, first.code) == (operation, code):
        parts = (*first.parts, *rest)
        depth = max(first.depth, *(1 + getattr(part, "depth", 0) for part in rest))
    if size > MAX_SHAPES or depth > MAX_DEPTH:
        raise TooLarge(f"A set can join {MAX_SHAPES:,} shapes, nested {MAX_DEPTH} deep.")
    return Node(operation, code, tuple(parts), size, depth)


@dataclass(frozen=True, eq=False, repr=False)
class RealSet(Graded):
    """Made by `triangle`, `gaussian` and the like. Call it on a number or an array for degrees."""

    form: Shape | Node
    low: float = -math.inf
    high: float = math.inf

    def __call__(self, x: Any) -> Any:
        places = np.asarray(x)
        if places.dtype.kind not in "fiu" or np.isnan(places).any():
            raise QueryError(f"Only numbers have a degree in this set, found {x!r}.")
        if (outside := places[(places < self.low) | (places > self.high)]).size:
            raise QueryError(f"{outside[0]} is outside the range {self.low:g} to {self.high:g}.")
        found = _degrees(self.form, places.astype(np.float64))
        return found if places.ndim else float(found)

    def on(self, low: float, high: float) -> Self:
        """The same set over this range alone."""
        if not real(low, "The start of a range") < real(high, "The end of a range"):
            raise ModelError(f"A range must rise, found {low} to {high}.")
        return replace(self, low=float(low), high=float(high))

    def over(self, elements: Iterable[float]) -> FuzzySet:
        """The finite set of these numbers, with their degrees."""
        universe = Universe(elements)
        return FuzzySet._from(universe, self(universe.labels))

    def outline(self, parts: int = 32) -> tuple[Floats, Floats]:
        """Places and degrees for drawing, with every corner, peak and vertical edge among them."""
        grid = self._grid(partial(_degrees, self.form), parts)
        return grid, _degrees(self.form, grid)

    @property
    def height(self) -> float:
        return float(self.outline()[1].max())

    @property
    def support(self) -> list[Interval]:
        return self._where(lambda x: ~_extremes(self.form, x)[0], closed=False)

    @property
    def core(self) -> list[Interval]:
        return self._where(lambda x: _extremes(self.form, x)[1], closed=True)

    def cut(self, alpha: float, *, strong: bool = False) -> list[Interval]:
        """Where the degree is at least this or, if `strong`, more."""
        alpha = checked_degree(alpha, "Alpha")
        if alpha == (0 if strong else 1):
            return self.support if strong else self.core
        return self._where(
            lambda x: reaches(_degrees(self.form, x), alpha, strong), closed=not strong
        )

    def _marks(self) -> Floats:
        marks = np.concatenate([landmarks(shape) for shape in set(_shapes(self.form))])
        beyond = 2 * np.abs([*marks, *filter(math.isfinite, (self.low, self.high))]).max() + 1
        return within(np.append(marks, [-beyond, beyond]), self.low, self.high)

    def _grid(self, function: Callable[[Floats], Floats], parts: int = 32) -> Floats:
        marks = self._marks()
        step = np.spacing(np.maximum(np.abs(marks), 1e-100))
        grid = np.union1d(subdivided(marks, parts), [marks - step, marks + step])
        grid = grid[(grid >= marks[0]) & (grid <= marks[-1])]
        return np.union1d(grid, turning_points(function, grid))

    def _where(self, holds: Callable[[Floats], Flags], *, closed: bool) -> list[Interval]:
        marks, grid = self._marks(), self._grid(partial(_degrees, self.form))
        flags = holds(grid)
        changes = np.flatnonzero(flags[:-1] != flags[1:])
        inside = changes + flags[changes + 1]
        ends = []
        for place in boundaries(holds, grid[inside], grid[2 * changes + 1 - inside]).tolist():
            # A boundary is at a corner, or else is known to about 12 digits.
            after = int(np.clip(np.searchsorted(marks, place), 1, len(marks) - 1))
            left, right = marks[after - 1 : after + 1].tolist()
            digits = 12 - math.ceil(math.log10(max(right - left, abs(place) / 100)))
            mark = left if place - left < right - place else right
            at_mark = abs(mark - place) < 10.0**-digits
            has_end = bool(holds(np.array([mark]))[0]) if at_mark else closed
            ends.append((mark if at_mark else round(place, digits) + 0.0, has_end))
        ends = [(self.low, math.isfinite(self.low))] * int(flags[0]) + ends
        ends += [(self.high, math.isfinite(self.high))] * int(flags[-1])
        pairs = zip(ends[::2], ends[1::2], strict=True)
        return [Interval(a, b, has_a, has_b) for (a, has_a), (b, has_b) in pairs]

    def _hedged(self, code: float) -> Self:
        return replace(self, form=node("hedge", code, [self.form]))

    def _joined(self, other: Self, code: int, *, union: bool) -> Self:
        ranges = {(each.low, each.high) for each in (self, other)} - {(-math.inf, math.inf)}
        if len(ranges) > 1:
            raise QueryError(
                f"The ranges differ: {self.low:g} to {self.high:g}, and {other.low:g} to "
                f"{other.high:g}. Give both the same one with .on(low, high)."
            )
        form = node("union" if union else "intersection", code, [self.form, other.form])
        return type(self)(form, max(self.low, other.low), min(self.high, other.high))

    def _excess(self, other: Self) -> float:
        def excess(x: Floats) -> Floats:
            return _degrees(self.form, x) - _degrees(other.form, x)

        return float(excess((self | other)._grid(excess)).max())

    def __repr__(self) -> str:
        bounded = (self.low, self.high) != (-math.inf, math.inf)
        return (
            _spelled(self.form)
            + f".on({number_text(self.low)}, {number_text(self.high)})" * bounded
        )


def _shapes(form: Shape | Node) -> Iterator[Shape]:
    if isinstance(form, Shape):
        yield form
    else:
        for part in form.parts:
            yield from _shapes(part)


def _degrees(form: Shape | Node, x: Floats) -> Floats:
    if isinstance(form, Shape):
        return curves.degrees(form, x)
    parts = (_degrees(part, x) for part in form.parts)
    if form.operation == "hedge":
        return hedged(form.code, next(parts))
    return reduce(partial(conorm if form.operation == "union" else norm, int(form.code)), parts)


def _extremes(form: Shape | Node, x: Floats) -> tuple[Flags, Flags]:
    """Where the degree is 0 and where it is 1. A Gaussian is never 0, though its float may be."""
    if isinstance(form, Shape):
        degrees = curves.degrees(skeleton(form), x)
        return degrees == 0, degrees == 1
    zeros, ones = np.swapaxes([_extremes(part, x) for part in form.parts], 0, 1)
    if form.operation == "hedge":
        return (ones[0], zeros[0]) if form.code == NOT else (zeros[0], ones[0])
    saturates = form.code in (LUKASIEWICZ, DRASTIC, NILPOTENT)
    if form.operation == "union":
        return zeros.all(0), _degrees(form, x) >= 1 - 1e-15 if saturates else ones.any(0)
    return _degrees(form, x) <= 1e-15 if saturates else zeros.any(0), ones.all(0)


def _spelled(form: Shape | Node) -> str:
    if isinstance(form, Shape):
        return str(form)
    first, *rest = map(_spelled, form.parts)
    if form.operation == "hedge":
        name = next((name for name in HEDGES if hedge_code(name) == form.code), form.code)
        return f"{first}.hedge({name!r})"
    names = CONORMS if form.operation == "union" else NORMS
    option = f", {names[int(form.code)]!r}" if form.code else ""
    return first + "".join(f".{form.operation}({part}{option})" for part in rest)
