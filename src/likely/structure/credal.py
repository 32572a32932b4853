"""Credal sets: for each row of a table, the distributions that it might hold.

Rows are numbered as in a flattened table, and each is chosen independently of the others.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from numbers import Real

import numpy as np

from likely.arrays import Flags, Floats, Ints, frozen
from likely.errors import ModelError
from likely.structure.distributions import checked_distributions

_ROUNDING = 2e-15
_DIGITS = 15  # Rounding a remainder to these gives back 1e-9 for 1 - 0.999999999.
_TOLERATED = 1e-12
_LISTED_STATES = 4  # The corners of a box with this many open states are few enough to list.


@dataclass(frozen=True)
class Between:
    lower: float
    upper: float

    def __repr__(self) -> str:
        return f"between({self.lower!r}, {self.upper!r})"


def between(lower: float, upper: float) -> Between:
    """A probability of which only a range is known. A model with one answers `bounds`."""
    text = f"between({lower!r}, {upper!r})"
    for end in (lower, upper):
        if not (isinstance(end, Real) or hasattr(end, "as_integer_ratio")):
            raise ModelError(f"{text} holds {end!r}, which is not a number.")
        if not 0 <= float(end) <= 1:
            raise ModelError(f"{text} holds {end!r}; a probability is from 0 to 1.")
    if lower > upper:
        raise ModelError(f"The range {text} is empty: its lower end must come first.")
    return Between(float(lower), float(upper))


@dataclass(frozen=True, eq=False)
class Corners:
    """The mixtures of some distributions, by row, corner and state. Corners may repeat."""

    points: Floats

    @property
    def lower(self) -> Floats:
        return self.points.min(axis=1)

    @property
    def upper(self) -> Floats:
        return self.points.max(axis=1)

    @cached_property
    def is_open(self) -> Flags:
        """Whether each row leaves a choice."""
        return np.asarray((self.points != self.points[:, :1]).any(axis=(1, 2)))

    def centre(self) -> Floats:
        """A member that rules out only what all members rule out."""
        return np.where(self.is_open[:, None], self.points.mean(axis=1), self.points[:, 0])

    def best(self, values: Floats) -> Floats:
        """The member with the highest mean of `values`, whose last axes are row and state."""
        means = np.einsum("...rs,rcs->...rc", values, self.points)
        return self.points[np.arange(len(self.points)), means.argmax(axis=-1)]

    def rows(self, rows: Ints) -> Corners:
        return Corners(self.points[rows])

    def faces(self, row: int) -> list[Floats]:
        """Smaller sets that hold all the row's corners between them, as `with_row` takes them."""
        return _distinct(self.points[row])

    def with_row(self, row: int, face: Floats) -> Corners:
        points = self.points.copy()
        points[row] = face
        return Corners(points)

    def checked(self, name_row: Callable[[int], str], owner: str | None) -> Corners:
        count = self.points.shape[1]
        (points,) = checked_distributions(
            [self.points], lambda _, at: f"{name_row(at // count)}, at a corner,", lambda _: owner
        )
        return Corners(points)


@dataclass(frozen=True, eq=False)
class Box:
    """The distributions between two bounds, by row and state. The methods are as in `Corners`."""

    lower: Floats
    upper: Floats

    @cached_property
    def is_open(self) -> Flags:
        return np.asarray((self.lower < self.upper).any(axis=1))

    def centre(self) -> Floats:
        widths, least = self.upper - self.lower, 1 / self.lower.shape[1]
        share = (1 - self.lower.sum(axis=1)) / np.maximum(widths.sum(axis=1), 1e-300)
        return self.lower + widths * share.clip(least, 1 - least)[:, None]

    def best(self, values: Floats) -> Floats:
        """States take their upper bounds in order of value, for as long as the mass lasts."""
        order = np.argsort(-values, axis=-1, kind="stable")
        rows = np.arange(len(self.lower))[:, None]
        lower, upper = self.lower[rows, order], self.upper[rows, order]
        widths = upper - lower
        left = 1 - lower.sum(axis=-1, keepdims=True) - (widths.cumsum(axis=-1) - widths)
        is_full, is_empty = left >= widths - _ROUNDING, left <= _ROUNDING
        # A range narrower than rounding trades with the largest state, which cannot feel it.
        is_late = np.arange(order.shape[-1]) > upper.argmax(axis=-1)[..., None]
        partial = np.where(is_empty, lower, (lower + left).round(_DIGITS))
        best = np.empty(order.shape)
        np.put_along_axis(
            best, order, np.where(is_full & ~(is_empty & is_late), upper, partial), -1
        )
        return best

    def rows(self, rows: Ints) -> Box:
        return Box(self.lower[rows], self.upper[rows])

    def faces(self, row: int) -> list[Floats]:
        one = self.rows(np.array([row]))
        widths = (one.upper - one.lower)[0]
        open_states = np.flatnonzero(widths)
        if len(open_states) <= _LISTED_STATES:
            return [np.stack([point, point]) for point in one.corners(open_states).faces(0)]
        faces = []
        for state in np.argsort(-widths)[:2]:  # At a corner, one of any two is at a bound.
            for end in (one.lower, one.upper):
                ends = np.stack([one.lower, one.upper])
                ends[:, 0, state] = end[0, state]
                face = Box(*ends).tightened()
                faces.append(np.concatenate([face.lower, face.upper]))
        return _distinct(np.array(faces))

    def with_row(self, row: int, face: Floats) -> Box:
        ends = np.stack([self.lower, self.upper])
        ends[:, row] = face
        return Box(*ends)

    def corners(self, open_states: Ints) -> Corners:
        """The same sets, if no other states are open. Each order of these gives a corner."""
        orders = np.array(list(permutations(range(len(open_states)))))
        values = np.zeros((len(orders), *self.lower.shape))
        values[:, :, open_states] = orders[:, None]
        return Corners(np.ascontiguousarray(self.best(values).swapaxes(0, 1)))

    def tightened(self) -> Box:
        """The same sets, with bounds that are all reached."""
        least = 1 - (self.upper.sum(axis=1, keepdims=True) - self.upper)
        most = 1 - (self.lower.sum(axis=1, keepdims=True) - self.lower)
        lower = np.where(least > self.lower + _ROUNDING, least.round(_DIGITS), self.lower)
        upper = np.where(most < self.upper - _ROUNDING, most.round(_DIGITS), self.upper)
        lower = np.minimum(lower, self.upper)
        return Box(frozen(lower), frozen(np.maximum(upper, lower)))

    def checked(self, name_row: Callable[[int], str], owner: str | None) -> Box:
        lower, upper = np.array([self.lower, self.upper], np.float64)
        (points,) = (lower == upper).all(axis=1).nonzero()
        if len(points):
            (lower[points],) = (upper[points],) = checked_distributions(
                [lower[points]], lambda _, at: name_row(int(points[at])), lambda _: owner
            )
        if not (valid := (lower >= 0) & (lower <= upper) & (upper <= 1)).all():
            row, state = np.argwhere(~valid)[0]
            raise ModelError(
                f"{name_row(row)} has the range {lower[row, state]:g} to {upper[row, state]:g}; a "
                "range runs upwards, within 0 to 1.",
                owner,
            )
        for name, sums, sign in (("lower", lower.sum(axis=1), 1), ("upper", upper.sum(axis=1), -1)):
            row = int((sign * sums).argmax())
            if sign * (sums[row] - 1) > _TOLERATED:
                raise ModelError(
                    f"{name_row(row)} has ranges that no distribution fits: their {name} ends sum "
                    f"to {sums[row]:.12g}, which is {'more' if sign > 0 else 'less'} than 1.",
                    owner,
                )
        return Box(lower, upper).tightened()


Sets = Box | Corners


def padded(rows: list[Floats]) -> Corners:
    """From the corners of each row, however many it has."""
    most = max(map(len, rows))
    return Corners(np.array([row[np.arange(most) % len(row)] for row in rows]))


def _distinct(arrays: Floats) -> list[Floats]:
    return list({array.tobytes(): array for array in arrays}.values())
