"""What users write for each node of a `Network`. Nothing is checked until the network is built."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from numpy.typing import ArrayLike

from likely.language.events import Event
from likely.structure.credal import Between
from likely.structure.laws import Uniform


@dataclass(frozen=True)
class Cpt:
    parents: tuple[str, ...]
    rows: Any
    states: tuple[Any, ...] | None


@dataclass(frozen=True)
class Formula:
    text: str


@dataclass(frozen=True)
class Noisy:
    causes: Any
    leak: Any
    levels: tuple[Any, ...] | None  # None for noisy-OR.


@dataclass(frozen=True)
class Decision:
    options: Any
    parents: tuple[str, ...]


@dataclass(frozen=True)
class Utility:
    parents: tuple[str, ...]
    values: Any
    weight: Any


Chance = float | Between


class Frozen(Protocol):
    """A frozen distribution of SciPy."""

    dist: Any


@dataclass(frozen=True)
class Normal:
    """A continuous variable with a mean and a standard deviation.

    The mean may be a formula of other continuous variables: `Normal("40 + 2*Size", 5)`.
    """

    mean: float | str | Event
    sd: float


Continuous = Normal | Uniform | Frozen
Spec = Chance | Mapping[Any, Chance] | Cpt | Formula | Noisy | Decision | Utility | Continuous


def cpt(
    parents: str | Iterable[str],
    rows: Mapping[Any, Any] | ArrayLike,
    states: Iterable[Any] | None = None,
) -> Cpt:
    """A variable with a distribution for each setting of its parents.

    `rows` is keyed by the parents' states: a tuple, or the bare state if there is one parent. A row
    is a dict of state to probability, one number (the chance of true), or the name of the state
    that is certain. With `states`, a row may be a list, and `rows` may be an array with an axis
    for each parent and then one for the variable. Rows that are densities make it continuous.
    """
    return Cpt(_names(parents), rows, None if states is None else tuple(states))


def formula(definition: str | Event) -> Formula:
    """A variable that is a proposition or a sum of others: `formula("Alarm or Road = wet")`."""
    return Formula(str(definition))


def noisy_or(causes: Mapping[str, Chance | Mapping[Any, Chance]], leak: Chance = 0.0) -> Noisy:
    """A Boolean effect that each true cause brings about, on its own, with the given chance.

    A cause with other states takes a dict of state to chance. `leak` is the chance of the effect
    when no cause acts.
    """
    return Noisy(causes, leak, None)


def noisy_max(
    causes: Mapping[str, Mapping[Any, Any]],
    leak: Mapping[Any, Chance] | None = None,
    *,
    levels: Iterable[Any],
) -> Noisy:
    """An effect that reaches the highest level which any of its causes produces.

    `levels` run from absent to strongest. Each cause has a dict of level to chance for when it is
    true, or such a dict for each of its states that acts. What a dict leaves over is absent.
    """
    return Noisy(causes, leak or {}, tuple(levels))


def decision(options: Iterable[Any], knows: str | Iterable[str] = ()) -> Decision:
    """A choice among `options`, made when the variables in `knows` have been observed.

    Earlier decisions that lead to this one are remembered, with all that they knew.
    """
    return Decision(tuple(options) if isinstance(options, Iterator) else options, _names(knows))


def utility(
    parents: str | Iterable[str], values: Mapping[Any, float] | ArrayLike, weight: float = 1.0
) -> Utility:
    """What each setting of the parents is worth. A network's utilities are weighted and added.

    `values` is keyed like the rows of `cpt`, or is an array with an axis for each parent.
    """
    return Utility(_names(parents), values, weight)


def _names(names: str | Iterable[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)
