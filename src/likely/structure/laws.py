"""Continuous nodes, and the distributions that they follow."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from likely.errors import ModelError
from likely.structure.variables import Variable

MAX_MAGNITUDE = 1e100  # So that squares and products stay finite.


@dataclass(frozen=True)
class Gaussian:
    """A normal distribution whose mean is `intercept` plus the weighted continuous parents.

    A mean that is not linear is `curve`, in the proposition language. With `sd` 0 it is certain.
    """

    intercept: float
    sd: float
    weights: tuple[tuple[str, float], ...] = ()
    curve: str = ""


@dataclass(frozen=True)
class Uniform:
    """A continuous variable that is equally likely to be anywhere from `low` to `high`."""

    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Frozen:
    """A frozen continuous distribution of SciPy."""

    distribution: Any


Law = Gaussian | Uniform | Frozen


@dataclass(frozen=True, eq=False)
class DensityNode:
    """A continuous variable, which has no states.

    It has a law for each setting of its discrete parents, the last of them changing fastest.
    """

    variable: Variable
    parents: tuple[str, ...]
    laws: tuple[Law, ...]


def check_laws(node: DensityNode, parents: Sequence[Variable]) -> None:
    name = node.variable.name
    wanted = math.prod([len(parent.states) for parent in parents if parent.states])
    if len(node.laws) != wanted:
        raise ModelError(
            f"{name} has {len(node.laws):,} distributions, but its discrete parents need "
            f"{wanted:,}.",
            name,
        )
    continuous = {parent.name for parent in parents if not parent.states}
    for law in node.laws:
        if fault := _fault(law, continuous):
            raise ModelError(f"The distribution of {name} {fault}.", name)


def _fault(law: Law, continuous_parents: set[str]) -> str | None:
    if isinstance(law, Frozen):
        quartiles = law.distribution.ppf(0.25), law.distribution.ppf(0.75)
        is_one = all(getattr(each, "ndim", 0) == 0 for each in quartiles)
        valid = is_one and -math.inf < quartiles[0] < quartiles[1] < math.inf
        return None if valid else "has parameters that are not valid single numbers for SciPy"
    if isinstance(law, Uniform):
        numbers = [law.low, law.high]
    else:
        numbers = [law.intercept, law.sd, *(weight for _, weight in law.weights)]
    for number in numbers:
        if not abs(number) < MAX_MAGNITUDE:
            return f"holds {number:g}; it must be between -{MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g}"
    if isinstance(law, Uniform):
        empty = f"has the empty range {law.low:g} to {law.high:g}; low must be less than high"
        return None if law.low < law.high else empty
    if law.sd < 0:
        return f"has the standard deviation {law.sd:g}; it cannot be negative"
    if 0 < law.sd < 1 / MAX_MAGNITUDE:
        return f"has the standard deviation {law.sd:g}; use 0, or at least {1 / MAX_MAGNITUDE:g}"
    for parent, _ in law.weights:
        if parent not in continuous_parents:
            return f"weighs {parent!r}, which is not one of its continuous parents"
    return None


def continuous_parent(child: str, parent: str) -> ModelError:
    return ModelError(
        f"{child} cannot depend directly on {parent}, which is continuous. Cut it at a threshold "
        f'with a variable such as formula("{parent} > 0"), and make that the parent.',
        child,
    )
