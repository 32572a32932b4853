"""Distributions of one number: the parts that a posterior is a mixture of.

A range from `low` to `high` leaves out its ends, unless they are equal and it is that one point.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np

from likely.arrays import Floats
from likely.continuous import normal
from likely.continuous.quadrature import Mark, NotExact, log_sum, weighted_points
from likely.structure.laws import Frozen, Uniform

Range = tuple[float, float]
EVERYWHERE = (-math.inf, math.inf)
_UNDERFLOW = -690.0


class Shape(ABC):
    support: Range = EVERYWHERE
    marks: tuple[Mark, ...] = ()

    @abstractmethod
    def log_pdf(self, x: Floats) -> Floats: ...

    @abstractmethod
    def log_mass(self, low: float, high: float) -> float: ...

    def moments(self, low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
        """The mean and variance within a range."""
        points, logs = self._points(low, high)
        weights = np.exp(logs - logs.max())
        weights /= weights.sum()
        mean = float(weights @ points)
        return mean, float(weights @ (points - mean) ** 2)

    def draw(self, low: float, high: float, n: int, random: np.random.Generator) -> Floats:
        raise NotExact("the evidence leaves a density that cannot be drawn from directly")

    def log_integral(
        self,
        low: float,
        high: float,
        log_factor: Callable[[Floats], Floats] | None = None,
        marks: Iterable[Mark] = (),
    ) -> float:
        return log_sum(self._points(low, high, log_factor, marks)[1])

    def _points(
        self,
        low: float,
        high: float,
        log_factor: Callable[[Floats], Floats] | None = None,
        marks: Iterable[Mark] = (),
    ) -> tuple[Floats, Floats]:
        low, high = self._within(low, high)
        if low >= high:
            return np.empty(0), np.empty(0)
        ends = [(end, self.marks[0][1]) for end in (low, high) if math.isfinite(end)]
        return weighted_points(
            lambda x: self.log_pdf(x) + (log_factor(x) if log_factor else 0),
            low,
            high,
            [*self.marks, *marks, *ends],
        )

    def _within(self, low: float, high: float) -> Range:
        return max(low, self.support[0]), min(high, self.support[1])


class Point(Shape):
    def __init__(self, value: float) -> None:
        self.value, self.support = value, (value, value)

    def log_pdf(self, x: Floats) -> Floats:
        return np.where(x == self.value, math.inf, -math.inf)

    def log_mass(self, low: float, high: float) -> float:
        return 0.0 if low < self.value < high or low == self.value == high else -math.inf

    def moments(self, low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
        return self.value, 0.0

    def draw(self, low: float, high: float, n: int, random: np.random.Generator) -> Floats:
        return np.full(n, self.value)


class Bell(Shape):
    def __init__(self, mean: float, sd: float) -> None:
        self.mean, self.sd, self.marks = mean, sd, ((mean, sd),)

    def log_pdf(self, x: Floats) -> Floats:
        return normal.log_density((x - self.mean) / self.sd) - math.log(self.sd)

    def log_mass(self, low: float, high: float) -> float:
        if low >= high or (low, high) == EVERYWHERE:
            return 0.0 if low < high else -math.inf
        return float(normal.log_between(low, high, self.mean, self.sd))

    def moments(self, low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
        return (self.mean, self.sd**2) if (low, high) == EVERYWHERE else super().moments(low, high)

    def draw(self, low: float, high: float, n: int, random: np.random.Generator) -> Floats:
        from scipy.stats import truncnorm

        ends = (low - self.mean) / self.sd, (high - self.mean) / self.sd
        return np.asarray(truncnorm.rvs(*ends, self.mean, self.sd, size=n, random_state=random))


def bell_or_point(mean: float, variance: float) -> Bell | Point:
    return Bell(mean, math.sqrt(variance)) if variance > 0 else Point(mean)


class Flat(Shape):
    def __init__(self, low: float, high: float) -> None:
        self.support, self.marks = (low, high), (((low + high) / 2, (high - low) / 2),)
        self._log_width = math.log(high - low)

    def log_pdf(self, x: Floats) -> Floats:
        inside = (self.support[0] <= x) & (x <= self.support[1])
        return np.where(inside, -self._log_width, -math.inf)

    def log_mass(self, low: float, high: float) -> float:
        low, high = self._within(low, high)
        return math.log(high - low) - self._log_width if low < high else -math.inf

    def moments(self, low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
        low, high = self._within(low, high)
        return (low + high) / 2, (high - low) ** 2 / 12

    def draw(self, low: float, high: float, n: int, random: np.random.Generator) -> Floats:
        return random.uniform(*self._within(low, high), n)


class FromSciPy(Shape):
    def __init__(self, frozen: Any) -> None:
        self._frozen = frozen
        low, first, median, third, high = map(float, frozen.ppf([0, 0.25, 0.5, 0.75, 1]))
        self.support, self.marks = (low, high), ((median, third - first),)

    def log_pdf(self, x: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self._frozen.logpdf(x))

    def log_mass(self, low: float, high: float) -> float:
        low, high = self._within(low, high)
        if low >= high:
            return -math.inf
        with np.errstate(all="ignore"):
            is_upper = low > self.marks[0][0]
            tails = (
                self._frozen.logsf([low, high]) if is_upper else self._frozen.logcdf([high, low])
            )
        log = float(normal.log_difference(*tails))
        # SciPy takes most tails out of logarithms, and some by subtraction from 1.
        is_sound = log > max(tails[0] - 10, _UNDERFLOW if not is_upper else -12)
        touches_end = low == self.support[0] or high == self.support[1] < math.inf
        return (
            log if is_sound or (touches_end and log > _UNDERFLOW) else self.log_integral(low, high)
        )

    def moments(self, low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
        within = self._within(low, high)
        mean, variance = map(float, self._frozen.stats())
        if within == self.support:
            return mean, variance
        if math.isfinite(variance) or all(map(math.isfinite, within)):
            return super().moments(low, high)
        if math.isfinite(mean):
            return super().moments(low, high)[0], math.inf
        return math.nan, math.nan

    def draw(self, low: float, high: float, n: int, random: np.random.Generator) -> Floats:
        frozen = self._frozen
        if self._within(low, high) == self.support:
            return np.asarray(frozen.rvs(n, random))
        is_upper = low > self.marks[0][0]
        tail, inverse = (frozen.sf, frozen.isf) if is_upper else (frozen.cdf, frozen.ppf)
        first, last = sorted(tail([low, high]))
        drawn = np.asarray(inverse(random.uniform(first, last, n)))
        if not ((low <= drawn) & (drawn <= high) & np.isfinite(drawn)).all() or first == last:
            raise NotExact("the evidence lies too far in a tail for SciPy to draw from")
        return drawn


def shape_of(law: Uniform | Frozen) -> Shape:
    return Flat(law.low, law.high) if isinstance(law, Uniform) else FromSciPy(law.distribution)


class Tilted(Shape):
    """A prior times a normal likelihood. `log_total` is what that product integrates to."""

    def __init__(self, prior: Shape, likelihood: Bell) -> None:
        self._prior, self._likelihood = prior, likelihood
        self.support, self.marks = prior.support, (*prior.marks, *likelihood.marks)
        self.log_total = prior.log_integral(*EVERYWHERE, likelihood.log_pdf, likelihood.marks)

    def log_pdf(self, x: Floats) -> Floats:
        return self._prior.log_pdf(x) + self._likelihood.log_pdf(x) - self.log_total

    def log_mass(self, low: float, high: float) -> float:
        return 0.0 if self._within(low, high) == self.support else self.log_integral(low, high)


class Linked(Shape):
    """`offset + slope * T` plus normal noise, where T follows `pivot` within a range."""

    def __init__(self, pivot: Shape, within: Range, offset: float, slope: float, sd: float) -> None:
        self.pivot, self.within = pivot, pivot._within(*within)
        self.offset, self.slope, self.sd = offset, slope, sd
        if not sd:
            first, last = sorted(offset + slope * end for end in self.within)
            self.support = first, last

    @cached_property
    def _log_total(self) -> float:
        return self.pivot.log_mass(*self.within)

    def back(self, x: Any) -> Any:
        return (x - self.offset) / self.slope

    def log_pdf(self, x: Floats) -> Floats:
        at, scale = self.back(x), math.log(abs(self.slope)) + self._log_total
        if not self.sd:
            inside = (self.within[0] <= at) & (at <= self.within[1])
            return np.where(inside, self.pivot.log_pdf(at) - scale, -math.inf)
        kernels = [Bell(place, self.sd / abs(self.slope)) for place in np.ravel(at).tolist()]
        logs = [self.pivot.log_integral(*self.within, k.log_pdf, k.marks) for k in kernels]
        return np.reshape(logs, np.shape(x)) - scale

    def log_mass(self, low: float, high: float) -> float:
        if low >= high or (low, high) == EVERYWHERE:
            return 0.0 if low < high else -math.inf
        first, last = sorted([self.back(low), self.back(high)])
        if not self.sd:
            first, last = max(first, self.within[0]), min(last, self.within[1])
            return self.pivot.log_mass(first, last) - self._log_total if first < last else -math.inf
        blur = self.sd / abs(self.slope)
        steps = [(end, blur) for end in (first, last) if math.isfinite(end)]
        log = self.pivot.log_integral(
            *self.within, lambda t: normal.log_between(first, last, t, blur), steps
        )
        return min(log - self._log_total, 0.0)

    def moments(self, low: float = -math.inf, high: float = math.inf) -> tuple[float, float]:
        assert (low, high) == EVERYWHERE
        mean, variance = self.pivot.moments(*self.within)
        return self.offset + self.slope * mean, self.slope**2 * variance + self.sd**2
