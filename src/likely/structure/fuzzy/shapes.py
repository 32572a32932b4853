"""Membership shapes: their parameters, and which values make sense."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, pairwise
from numbers import Real

from likely.errors import LikelyError, ModelError, TooLarge, listing, suggestion

MAX_POINTS = 10_000
LARGEST = 1e100  # Squares and sums of parameters must not overflow.

Point = tuple[float, float]

# A centre always comes before its width or slope. `points` takes x and y in turn.
STRAIGHT = {
    "triangle": ("left", "peak", "right"),
    "trapezoid": ("left", "top_left", "top_right", "right"),
    "rectangle": ("left", "right"),
    "ramp": ("foot", "top"),
    "singleton": ("at",),
    "points": (),
}
CURVED = {
    "gaussian": ("centre", "sd"),
    "gaussian_product": ("left", "left_sd", "right", "right_sd"),
    "bell": ("centre", "width", "steepness"),
    "sigmoid": ("centre", "slope"),
    "sigmoid_difference": ("left", "left_slope", "right", "right_slope"),
    "sigmoid_product": ("left", "left_slope", "right", "right_slope"),
    "s_curve": ("left", "right"),
    "z_curve": ("left", "right"),
    "pi_curve": ("left", "top_left", "top_right", "right"),
    "cosine": ("centre", "width"),
    "concave": ("half", "top"),
    "spike": ("centre", "width"),
    "arc": ("foot", "top"),
    "semi_ellipse": ("left", "right"),
}
PARAMETERS = STRAIGHT | CURVED
_MONOTONIC = ("ramp", "sigmoid", "s_curve", "z_curve", "concave", "arc")


@dataclass(frozen=True)
class Shape:
    kind: str
    parameters: tuple[float, ...]
    height: float = 1.0

    def __str__(self) -> str:
        numbers = [number_text(number) for number in self.parameters]
        if self.kind == "points":
            numbers = [f"({x}, {y})" for x, y in zip(numbers[::2], numbers[1::2], strict=True)]
        height = f", height={number_text(self.height)}" if self.height != 1 else ""
        return f"{self.kind}({', '.join(numbers)}{height})"

    @property
    def is_straight(self) -> bool:
        return self.kind in STRAIGHT

    @property
    def points(self) -> list[Point]:
        """The corners of a straight shape. The first and last heights go on for ever."""
        xs, ys = self.parameters, _CORNER_HEIGHTS.get(self.kind, self.parameters[1::2])
        if self.kind == "points":
            xs = xs[::2]
        elif self.kind == "rectangle":
            xs = (xs[0], *xs, xs[1])
        elif self.kind == "singleton":
            xs *= 3
        elif self.kind == "ramp" and xs[0] > xs[1]:
            xs, ys = xs[::-1], ys[::-1]
        return [(x, y * self.height) for x, y in zip(xs, ys, strict=True)]

    @property
    def span(self) -> tuple[float, float]:
        """The stretch in which it changes, with four widths on each side for an endless tail."""
        if self.is_straight:
            return self.points[0][0], self.points[-1][0]
        ends = list(self.parameters)
        if self.kind.startswith(("gaussian", "sigmoid", "bell", "spike", "cosine")):
            reach = {"spike": 0.5, "cosine": 0.5}.get(self.kind, 4)
            widths = [1 / w if self.kind.startswith("sigmoid") else w for w in ends[1::2]]
            pairs = zip(ends[::2], widths, strict=False)
            ends = [centre + side * reach * width for centre, width in pairs for side in (-1, 1)]
        return min(ends), max(ends)

    @property
    def invertible(self) -> Shape | None:
        """The same membership as a shape that only rises or only falls, if it is one."""
        if self.kind == "points" and len(self.parameters) == 4:
            (foot, low), (top, high) = sorted(self.points, key=lambda point: point[1])
            return Shape("ramp", (foot, top), high) if low == 0 < high and foot != top else None
        return self if self.kind in _MONOTONIC else None


_CORNER_HEIGHTS: dict[str, tuple[float, ...]] = {
    **dict.fromkeys(("triangle", "singleton"), (0, 1, 0)),
    **dict.fromkeys(("trapezoid", "rectangle"), (0, 1, 1, 0)),
    "ramp": (0, 1),
}


def number_text(number: float) -> str:
    """The shortest digits that read back exactly."""
    return repr(float(number) + 0.0).removesuffix(".0")


def real(value: object, what: str, error: type[LikelyError] = ModelError) -> float:
    """A number, which may be infinite but not NaN."""
    if not isinstance(value, Real) or value != value:
        raise error(f"{what} must be a number, found {value!r}.")
    if LARGEST < abs(value) != math.inf:  # type: ignore[operator]
        raise error(f"{what} is too large: the limit is {LARGEST:g}.")
    return float(value)


def through(points: Iterable[Point], height: float = 1.0) -> Shape:
    return checked_shape("points", chain.from_iterable(points), height)


def checked_shape(kind: str, parameters: Iterable[object], height: object = 1.0) -> Shape:
    if kind not in PARAMETERS:
        raise ModelError(f"There is no shape {kind!r}.{suggestion(kind, PARAMETERS)}")
    numbers = tuple(real(number, f"A parameter of {kind}") for number in parameters)
    shape, names = Shape(kind, numbers, real(height, "The height")), PARAMETERS[kind]
    if len(numbers) > 2 * MAX_POINTS:
        raise TooLarge(f"A shape has {len(numbers) // 2:,} points; the limit is {MAX_POINTS:,}.")
    if len(numbers) != len(names) if names else len(numbers) % 2 or not numbers:
        wanted = f"{len(names)} numbers ({listing(names)})" if names else "pairs of numbers"
        raise ModelError(f"The shape {kind} takes {wanted}, found {len(numbers)} numbers.")
    if fault := _fault(shape):
        raise ModelError(f"In {shape}, {fault}.")
    if all(map(math.isfinite, numbers)):
        return shape
    # An infinite foot makes a shoulder.
    corners = [point for point in shape.points if math.isfinite(point[0])] if _opens(shape) else []
    if not corners:
        raise ModelError(f"In {shape}, the numbers must be finite.")
    return through(corners)


def _opens(shape: Shape) -> bool:
    return shape.kind in ("triangle", "trapezoid", "rectangle")


def _fault(shape: Shape) -> str:
    kind, numbers = shape.kind, shape.parameters
    if not 0 < shape.height <= 1:
        return "the height must be above 0 and at most 1"
    for name, number in zip(PARAMETERS[kind], numbers, strict=False):
        if name.endswith(("sd", "width", "steepness")) and number <= 0:
            return f"the {name} must be above 0"
        if name.endswith("slope") and number == 0:
            return f"the {name} must not be 0"
    if kind in ("ramp", "concave", "arc", "semi_ellipse") and numbers[0] == numbers[1]:
        return "the two numbers must differ"
    if kind == "points" and not all(0 <= y <= 1 for y in numbers[1::2]):
        return "each degree must lie between 0 and 1"
    rising = [numbers] if _opens(shape) or kind in ("s_curve", "z_curve", "semi_ellipse") else []
    rising = {"points": [numbers[::2]], "pi_curve": [numbers[:2], numbers[2:]]}.get(kind, rising)
    if any(left > right for run in rising for left, right in pairwise(run)):
        return "the corners must run from left to right"
    return ""
