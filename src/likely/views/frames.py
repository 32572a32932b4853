"""States as columns of Polars frames."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from likely.arrays import Array, Floats
from likely.structure.variables import Variable

if TYPE_CHECKING:
    import polars as pl


def states_frame(variables: Iterable[Variable], positions: Iterable[Array]) -> pl.DataFrame:
    """Booleans and numbers keep their type. Text becomes an Enum, which takes a byte a row."""
    import polars as pl

    columns, finishes = [], []
    for at, (variable, its_positions) in enumerate(zip(variables, positions, strict=True)):
        states, finish = variable.states, pl.nth(at)
        kinds = set(map(type, states))
        if kinds == {bool} and len(states) == 2:
            values = its_positions == states.index(True)
        elif kinds == {bool} or kinds <= {int, float}:
            values = np.array(states).take(its_positions)
        else:
            values = its_positions.astype(np.min_scalar_type(len(states)), copy=False)
            finish = finish.cat.to(pl.Enum([str(state) for state in states]))
        columns.append(pl.Series(str(at), values))
        finishes.append(finish.alias(variable.name))
    return pl.DataFrame(columns).select(finishes)


def state_column(variable: Variable, positions: Array) -> pl.Series:
    return states_frame([variable], [positions]).to_series()


def worlds_frame(variables: Sequence[Variable], values: Floats) -> pl.DataFrame:
    import polars as pl

    positions = np.indices(values.shape).reshape(len(variables), -1)
    name = "probability"
    while any(variable.name == name for variable in variables):
        name += "_"
    return states_frame(variables, positions).hstack([pl.Series(name, values.ravel())])
