"""Distributions with named states."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from likely.arrays import Floats
from likely.errors import QueryError
from likely.structure.variables import State, Variable, Variables
from likely.views.frames import worlds_frame
from likely.views.text import marginals_text, table_text

if TYPE_CHECKING:
    import polars as pl
    from matplotlib.axes import Axes


class NoSuchKey(QueryError, KeyError):
    """An unknown state or variable, as a key."""

    __str__ = Exception.__str__


def position_in(variables: Sequence[Variable], key: object) -> tuple[int, ...]:
    """The index that a state, or a tuple of one state for each variable, stands for."""
    states = key if isinstance(key, tuple) else (key,)
    if len(states) != len(variables):
        names = ", ".join(variable.name for variable in variables)
        raise NoSuchKey(f"Give one state for each of {names}; found {key!r}.")
    return tuple([v.index(state, NoSuchKey) for v, state in zip(variables, states, strict=True)])


class Table(Mapping[Any, float]):
    """A distribution over one or more variables: `table["sun"]`, `table["sun", True]`."""

    __slots__ = ("_values", "_variables")

    def __init__(self, variables: Sequence[Variable], values: Floats) -> None:
        self._variables = variables
        self._values = values

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(variable.name for variable in self._variables)

    @property
    def axes(self) -> tuple[Variable, ...]:
        """Each variable's `name` and `states`."""
        return tuple(self._variables)

    def states(self, name: str | None = None) -> tuple[State, ...]:
        """The states along one axis. With a single variable, its name may be left out."""
        if name is None and len(self._variables) == 1:
            return self._variables[0].states
        return Variables(self._variables).named(name).states

    def __getitem__(self, key: object) -> float:
        return float(self._values[position_in(self._variables, key)])

    def __iter__(self) -> Iterator[Any]:
        states = [variable.states for variable in self._variables]
        return iter(states[0]) if len(states) == 1 else product(*states)

    def __len__(self) -> int:
        return self._values.size

    def to_numpy(self) -> Floats:
        """An array with an axis for each variable, and states in the model's order."""
        return self._values.copy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self._values, dtype)

    def to_dict(self) -> dict[Any, float]:
        return dict(zip(self, self._values.ravel().tolist(), strict=True))

    def to_polars(self) -> pl.DataFrame:
        """A row for each combination of states, with a `probability` column."""
        return worlds_frame(self._variables, self._values)

    def to_pandas(self) -> Any:
        """Like `to_polars`."""
        return as_pandas(self.to_polars())

    def to_text(self) -> str:
        """Like `repr`, but never cut short."""
        return table_text(self._variables, self._values, None)

    def plot(self, kind: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Draw it as a "bar" chart, a "pie" or, by default for several variables, a "heatmap"."""
        from likely.plots.tables import table

        return table(self, kind, ax)

    def _repr_html_(self) -> str:
        from likely.views.notebook import table_html

        return table_html(self._variables, self._values)

    def __repr__(self) -> str:
        return table_text(self._variables, self._values)


class Marginals(Mapping[str, Table]):
    """A `Table` for each variable of a model."""

    __slots__ = ("_values", "_variables")

    def __init__(self, variables: Variables, values: Floats) -> None:
        self._variables = variables
        self._values = values

    def __getitem__(self, name: str) -> Table:
        position = self._variables.index(name, NoSuchKey)
        slots = self._variables.slots
        values = self._values[slots[position] : slots[position + 1]]
        return Table((self._variables[position],), values)

    def __iter__(self) -> Iterator[str]:
        return iter(self._variables.names)

    def __len__(self) -> int:
        return len(self._variables)

    def only(self, *names: str) -> Marginals:
        """Those of some variables, in this order."""
        return self._of(Variables(dict.fromkeys(map(self._variables.named, names))))

    def _of(self, chosen: Variables) -> Marginals:
        return Marginals(chosen, np.array([p for v in chosen for p in self[v.name].to_numpy()]))

    def to_numpy(self) -> Floats:
        """All the tables end to end, in the order of the model's variables."""
        return self._values.copy()

    def to_dict(self) -> dict[str, dict[Any, float]]:
        return {name: table.to_dict() for name, table in self.items()}

    def to_polars(self) -> pl.DataFrame:
        """The columns `variable`, `state` (as text) and `probability`."""
        import polars as pl

        rows = [(each.name, str(state)) for each in self._variables for state in each.states]
        frame = pl.DataFrame(rows, schema=["variable", "state"], orient="row")
        return frame.with_columns(probability=pl.Series(self._values))

    def to_pandas(self) -> Any:
        """Like `to_polars`."""
        return as_pandas(self.to_polars())

    def to_text(self) -> str:
        """Like `repr`, but never cut short."""
        return marginals_text(self._variables, self._values, None)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw a group of bars for each variable."""
        from likely.plots.tables import marginals

        return marginals(self, ax)

    def _repr_html_(self) -> str:
        from likely.views.notebook import marginals_html

        return marginals_html(self, self._variables)

    def __repr__(self) -> str:
        return marginals_text(self._variables, self._values)


def as_pandas(frame: pl.DataFrame) -> Any:
    from likely.extras import require

    pandas = require("pandas", extra="pandas")
    return pandas.DataFrame({column.name: column.to_numpy() for column in frame})
