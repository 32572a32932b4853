"""The kinds of node in a network. Axes always run over the parents in order, then the node."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from likely.arrays import Floats, Ints
from likely.errors import TooLarge
from likely.structure.credal import Sets
from likely.structure.laws import DensityNode
from likely.structure.variables import Variable

MAX_TABLE_ENTRIES = 2**27
MAX_AXES = 60
MAX_UTILITY = 1e100


@dataclass(frozen=True, eq=False)
class TableNode:
    """A distribution for each setting of the parents."""

    variable: Variable
    parents: tuple[str, ...]
    table: Floats


@dataclass(frozen=True, eq=False)
class LookupNode:
    """A deterministic node: `outcomes` holds its state's position for each parent setting."""

    variable: Variable
    parents: tuple[str, ...]
    outcomes: Ints


@dataclass(frozen=True, eq=False)
class FormulaNode:
    """A deterministic node whose state is the value of `formula`, in the proposition language."""

    variable: Variable
    parents: tuple[str, ...]
    formula: str


@dataclass(frozen=True, eq=False)
class NoisyMaxNode:
    """Each parent and the leak produce a state independently, and the strongest one wins.

    The node's states run from strongest to weakest, so the last one means "absent".
    `links[i][s]` is the distribution of what parent `i` produces when it is in state `s`.
    """

    variable: Variable
    parents: tuple[str, ...]
    links: tuple[Floats, ...]
    leak: Floats


@dataclass(frozen=True, eq=False)
class DecisionNode:
    """A choice among the variable's states, made when the parents are known."""

    variable: Variable
    parents: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class RangedNode:
    """A table with a set of distributions in each row, or a noisy-MAX whose parts are such tables.

    `sets` holds the one table, or else the links and then the leak.
    """

    variable: Variable
    parents: tuple[str, ...]
    sets: tuple[Sets, ...]
    is_noisy: bool = False


Node = TableNode | LookupNode | FormulaNode | NoisyMaxNode | DecisionNode | RangedNode | DensityNode


@dataclass(frozen=True, eq=False)
class UtilityNode:
    """What each setting of the parents is worth. It is no variable, and has no axis of its own.

    A world's utility is the sum of its entries in all such tables, each times its weight.
    """

    name: str
    parents: tuple[str, ...]
    table: Floats
    weight: float = 1.0

    @property
    def weighted(self) -> Floats:
        return self.table if self.weight == 1 else np.asarray(self.table * self.weight)


def check_table_size(what: str, shape: Sequence[int], advice: str = "") -> None:
    """Refuse a table that is too large to hold, before anything allocates it."""
    if len(shape) > MAX_AXES or math.prod(shape) > MAX_TABLE_ENTRIES:
        digits = sum(math.log10(max(size, 1)) for size in shape)
        entries = f"{math.prod(shape):,}" if digits < 15 else f"about 10^{digits:.0f}"
        raise TooLarge(
            f"{what} would have {entries} entries over {len(shape):,} variables; the limits are "
            f"{MAX_TABLE_ENTRIES:,} and {MAX_AXES}. {advice}".rstrip()
        )


def stronger_of(first: Floats, second: Floats) -> Floats:
    """The distribution of the stronger of two independent states, along the last axis.

    It only adds and multiplies, so small probabilities keep their digits.
    """
    return first * (second + _weaker_mass(second)) + _weaker_mass(first) * second


def _weaker_mass(distribution: Floats) -> Floats:
    weaker = np.zeros_like(distribution)
    weaker[..., :-1] = np.cumsum(distribution[..., :0:-1], axis=-1)[..., ::-1]
    return weaker
