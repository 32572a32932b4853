"""The membership shapes, each as a set over all real numbers. `height` scales its degrees."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain

from likely.errors import ModelError
from likely.fuzzy.reals import RealSet
from likely.structure.fuzzy.shapes import checked_shape


def _set(kind: str, height: float, *parameters: float) -> RealSet:
    return RealSet(checked_shape(kind, parameters, height))


def triangle(left: float, peak: float, right: float, *, height: float = 1) -> RealSet:
    """Corners may coincide, which makes a vertical edge. An infinite foot makes a shoulder."""
    return _set("triangle", height, left, peak, right)


def trapezoid(
    left: float, top_left: float, top_right: float, right: float, *, height: float = 1
) -> RealSet:
    return _set("trapezoid", height, left, top_left, top_right, right)


def rectangle(left: float, right: float, *, height: float = 1) -> RealSet:
    """1 from left to right, both included. One of them may be infinite."""
    return _set("rectangle", height, left, right)


def ramp(foot: float, top: float, *, height: float = 1) -> RealSet:
    """0 at the foot and 1 from the top on. It falls if the foot is on the right."""
    return _set("ramp", height, foot, top)


def singleton(at: float, *, height: float = 1) -> RealSet:
    return _set("singleton", height, at)


def points(*corners: Sequence[float], height: float = 1) -> RealSet:
    """Straight lines through (x, degree) pairs. The first and last degrees go on for ever."""
    if not all(hasattr(corner, "__len__") and len(corner) == 2 for corner in corners):
        raise ModelError("Give each point as a pair: points((0, 1), (4, 0)).")
    return _set("points", height, *chain.from_iterable(corners))


def gaussian(centre: float, sd: float, *, height: float = 1) -> RealSet:
    return _set("gaussian", height, centre, sd)


def gaussian_product(
    left: float, left_sd: float, right: float, right_sd: float, *, height: float = 1
) -> RealSet:
    """1 between the two centres, with a Gaussian flank on each side."""
    return _set("gaussian_product", height, left, left_sd, right, right_sd)


def bell(centre: float, width: float, steepness: float, *, height: float = 1) -> RealSet:
    """1 / (1 + |(x - centre) / width| ** (2 * steepness))."""
    return _set("bell", height, centre, width, steepness)


def sigmoid(centre: float, slope: float, *, height: float = 1) -> RealSet:
    """1 / (1 + exp(-slope * (x - centre)))."""
    return _set("sigmoid", height, centre, slope)


def sigmoid_difference(
    left: float, left_slope: float, right: float, right_slope: float, *, height: float = 1
) -> RealSet:
    return _set("sigmoid_difference", height, left, left_slope, right, right_slope)


def sigmoid_product(
    left: float, left_slope: float, right: float, right_slope: float, *, height: float = 1
) -> RealSet:
    return _set("sigmoid_product", height, left, left_slope, right, right_slope)


def s_curve(left: float, right: float, *, height: float = 1) -> RealSet:
    """Two parabolas that rise from 0 to 1."""
    return _set("s_curve", height, left, right)


def z_curve(left: float, right: float, *, height: float = 1) -> RealSet:
    """Two parabolas that fall from 1 to 0."""
    return _set("z_curve", height, left, right)


def pi_curve(
    left: float, top_left: float, top_right: float, right: float, *, height: float = 1
) -> RealSet:
    """An S curve times a Z curve."""
    return _set("pi_curve", height, left, top_left, top_right, right)


def cosine(centre: float, width: float, *, height: float = 1) -> RealSet:
    """One period of a raised cosine, `width` from foot to foot."""
    return _set("cosine", height, centre, width)


def concave(half: float, top: float, *, height: float = 1) -> RealSet:
    """A hyperbola through 0.5 at `half`, which is 1 from the top on."""
    return _set("concave", height, half, top)


def spike(centre: float, width: float, *, height: float = 1) -> RealSet:
    """exp(-10 * |x - centre| / width)."""
    return _set("spike", height, centre, width)


def arc(foot: float, top: float, *, height: float = 1) -> RealSet:
    """A quarter of an ellipse, which is 1 from the top on."""
    return _set("arc", height, foot, top)


def semi_ellipse(left: float, right: float, *, height: float = 1) -> RealSet:
    return _set("semi_ellipse", height, left, right)
