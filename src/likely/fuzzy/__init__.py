"""Degrees of truth: fuzzy sets, many-valued logic, relations and controllers."""

from likely.fuzzy.controller import Controller, load
from likely.fuzzy.finite import FuzzySet
from likely.fuzzy.gaps import Gap
from likely.fuzzy.logic import degree
from likely.fuzzy.reals import Interval, RealSet
from likely.fuzzy.relations import Relation
from likely.fuzzy.results import FiredRule, Firing, NoRuleFires, Surface
from likely.fuzzy.shapes import (
    arc,
    bell,
    concave,
    cosine,
    gaussian,
    gaussian_product,
    pi_curve,
    points,
    ramp,
    rectangle,
    s_curve,
    semi_ellipse,
    sigmoid,
    sigmoid_difference,
    sigmoid_product,
    singleton,
    spike,
    trapezoid,
    triangle,
    z_curve,
)
from likely.fuzzy.variables import Variable

__all__ = [
    "Controller",
    "FiredRule",
    "Firing",
    "FuzzySet",
    "Gap",
    "Interval",
    "NoRuleFires",
    "RealSet",
    "Relation",
    "Surface",
    "Variable",
    "arc",
    "bell",
    "concave",
    "cosine",
    "degree",
    "gaussian",
    "gaussian_product",
    "load",
    "pi_curve",
    "points",
    "ramp",
    "rectangle",
    "s_curve",
    "semi_ellipse",
    "sigmoid",
    "sigmoid_difference",
    "sigmoid_product",
    "singleton",
    "spike",
    "trapezoid",
    "triangle",
    "z_curve",
]
