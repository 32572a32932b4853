"""Joint tables: one probability for each world."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from likely.arrays import Floats
from likely.errors import ModelError, QueryError
from likely.formats.catalogue import holds_only_networks
from likely.inference.circuits import evaluate
from likely.inference.distributions import Subject, positions_of
from likely.inference.factoring import chain_rule
from likely.inference.findings import Given
from likely.inference.probabilities import Askable, event_and_conditions
from likely.language.binding import Compound
from likely.models.described import Described
from likely.models.model import Model, Names
from likely.models.network import Network
from likely.models.ranges import both_ends, has_ranges
from likely.models.rows import as_array, probability, setting_of
from likely.models.specs import Chance
from likely.results.tables import Table
from likely.structure.descriptions import JointDescription, describe_setting
from likely.structure.distributions import checked_weights
from likely.structure.nodes import check_table_size
from likely.structure.ranges import RangedJointDescription
from likely.structure.variables import BOOLEAN, State, Variable, checked_variable
from likely.views.text import table_text

if TYPE_CHECKING:
    import polars as pl

    from likely.models.conditional import Conditional

Declared = str | Sequence[str] | Mapping[str, Iterable[Any]]


class Joint(Described[JointDescription]):
    """A joint distribution, as a table of worlds.

    `Joint(["a", "b"], {(True, True): 0.1, ...})` takes a dict, in which a world left out has
    probability 0. `Joint({"a": states, "b": states}, array)` takes an array. With `normalise`, the
    numbers are counts or weights.
    """

    __slots__ = ()

    def __init__(
        self,
        variables: Declared,
        worlds: Mapping[Any, Chance] | ArrayLike,
        *,
        normalise: bool = False,
    ) -> None:
        declared = _declared(variables, worlds)
        shape = [len(variable.states) for variable in declared]
        check_table_size("The joint table", shape, "A `Network` needs far fewer numbers.")
        try:
            table = _table(declared, worlds)
        except ModelError:  # A range is no number.
            if normalise or not has_ranges(worlds):
                raise
        else:
            self._describe(JointDescription(declared, _normalised(table) if normalise else table))
            return
        lower, upper = (_table(declared, end) for end in both_ends(worlds))
        self._describe(RangedJointDescription(declared, lower, upper))

    @staticmethod
    def from_frame(source: Any, *, weight: str | None = None, counts: bool | None = None) -> Joint:
        """From a frame or a table file with a row for each world, or from a cross table.

        `weight` names the column of probabilities or counts, where that is not plain.
        """
        from likely.formats.tables import joint_from_table

        return Joint._from(joint_from_table(source, weight=weight, counts=counts))

    @staticmethod
    def uniform(variables: Mapping[str, Iterable[Any]]) -> Joint:
        """All worlds equally likely: `Joint.uniform({"Coin": "HT", "Die": range(1, 7)})`."""
        declared = {name: tuple(states) for name, states in variables.items()}
        shape = [len(states) for states in declared.values()]
        check_table_size("The joint table", shape, "A `Network` needs far fewer numbers.")
        return Joint(declared, np.ones(shape), normalise=True)

    @property
    def table(self) -> Table:
        """The probability of each world."""
        return Table(list(self._description.variables), self._description.table)

    def to_numpy(self) -> Floats:
        return self.table.to_numpy()

    def to_polars(self) -> pl.DataFrame:
        return self.table.to_polars()

    def to_pandas(self) -> Any:
        return self.table.to_pandas()

    @property
    def free_parameters(self) -> int:
        return math.prod(map(len, self._description.variables.states)) - 1

    def marginal(self, *names: Subject) -> Joint:
        """The joint of these variables, with the others summed out."""
        return joint_of(self, names)

    def given(self, evidence: Given) -> Any:
        """The joint after learning the evidence. With ranges, a model that answers `bounds`."""
        if isinstance(self._description, RangedJointDescription):
            return super().given(evidence)
        return joint_of(self, self.variables, evidence)

    def conditional(self, *names: Subject, on: Names) -> Conditional:
        """The distribution of some variables for each setting of others: P(names | on)."""
        from likely.models.conditional import conditional_of

        known = [self.variables[v] for v in positions_of(self._description.variables, on)]
        return conditional_of(self.dist(*known, *names), len(known))

    def __mul__(self, other: Joint) -> Joint:
        """The joint of two independent experiments."""
        if not isinstance(other, Joint):
            return NotImplemented
        if shared := [name for name in self.variables if name in other.variables]:
            raise ModelError(
                f"Both joints have {shared[0]}, so their product is not a distribution. Multiply "
                "by a `conditional` instead."
            )
        first, second = self._description, other._description
        check_table_size("The product", (*first.table.shape, *second.table.shape))
        table = np.multiply.outer(first.table, second.table)
        return Joint._from(JointDescription([*first.variables, *second.variables], table))

    def worlds(self, event: Askable | None = None) -> dict[tuple[State, ...], float]:
        """The worlds in which the event holds, each with its probability."""
        table, states = self._description.table, self._description.variables.states
        holds = np.ones(table.shape, np.bool_)
        if event is not None:
            parts, conditions = event_and_conditions(self._context, event)
            if conditions:
                raise QueryError("`worlds` takes an event without a bar. Condition with `given`.")
            whole = Compound("and", tuple(part.proposition for part in parts))
            found, values = evaluate(whole, np.indices(table.shape, sparse=True))
            holds &= np.array(values, np.bool_)[found]
        return {
            tuple(map(tuple.__getitem__, states, world)): chance
            for world, chance in zip(
                np.argwhere(holds).tolist(), table[holds].tolist(), strict=True
            )
        }

    def factor(self, *order: Subject | Sequence[Subject]) -> Network:
        """The smallest network that the chain rule gives, with the variables in this order."""
        variables = self._description.variables
        positions = [position for names in order for position in positions_of(variables, names)]
        if order and sorted(positions) != list(range(len(variables))):
            raise QueryError(f"The order must name each of {', '.join(self.variables)} once.")
        return Network._from(chain_rule(self._description, positions or range(len(variables))))

    def save(self, path: str | PathLike[str], *, expand: bool = False) -> None:
        """Write the table, or for a format that holds only networks, its factors."""
        if holds_only_networks(path) and type(self._description) is JointDescription:
            self.factor().save(path)
        else:
            super().save(path)

    def __repr__(self) -> str:
        if isinstance(self._description, RangedJointDescription):
            return super().__repr__()
        return table_text(list(self._description.variables), self._description.table)


def coins(count: int = 2) -> Joint:
    """Fair coins Coin1, Coin2, ..., each H or T."""
    return _alike("Coin", count, "HT")


def dice(count: int = 2, sides: int = 6) -> Joint:
    """Fair dice Die1, Die2, ..., each 1 to `sides`."""
    return _alike("Die", count, range(1, sides + 1))


def _alike(name: str, count: int, states: Sequence[State]) -> Joint:
    check_table_size("The joint table", [len(states)] * min(count, 10**6))
    return Joint.uniform({f"{name}{number + 1}": states for number in range(count)})


def joint_of(model: Model, names: Sequence[Subject], given: Given = None) -> Joint:
    table = model.dist(*names, given=given)
    return Joint._from(JointDescription(table.axes, table.to_numpy()))


def _declared(variables: Declared, worlds: object) -> list[Variable]:
    if isinstance(variables, Mapping):
        return [checked_variable(name, states) for name, states in variables.items()]
    names = [variables] if isinstance(variables, str) else list(variables)
    if not isinstance(worlds, Mapping):
        raise ModelError("An array needs named states: Joint({'a': ['x', 'y'], ...}, array).")
    keys = [key if isinstance(key, tuple) else (key,) for key in worlds]
    declared = []
    for axis, name in enumerate(names):
        states = dict.fromkeys(key[axis] for key in keys if len(key) == len(names))
        is_boolean = all(isinstance(state, bool | np.bool_) for state in states)
        declared.append(checked_variable(name, BOOLEAN if is_boolean else states))
    return declared


def _table(variables: list[Variable], worlds: object) -> Floats:
    if not isinstance(worlds, Mapping):
        return as_array(worlds, "The joint table")
    table = np.zeros(math.prod(len(variable.states) for variable in variables))
    seen = set()
    for key, chance in worlds.items():
        world = setting_of(variables, key, "The joint table")
        if world in seen:
            raise ModelError(f"The joint table lists {describe_setting(variables, world)} twice.")
        seen.add(world)
        table[world] = probability(chance, "The joint table")
    return table.reshape([len(variable.states) for variable in variables])


def _normalised(weights: Floats) -> Floats:
    largest = checked_weights(weights, "The joint table").max(initial=0)
    if not largest:
        raise ModelError("The joint table has no weight above zero, so it cannot be normalised.")
    scaled = np.ldexp(weights, -math.frexp(largest)[1])
    return scaled / scaled.sum()
