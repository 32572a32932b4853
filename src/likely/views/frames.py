"""States as columns of Polars frames."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from likely.arrays import Array, Floats
from likely.structure.variables import Variable

if TYPE_CHECKING:
    import polars as pl


def state_column(variable: Variable, positions: Array) -> pl.Series:
    """Booleans and numbers keep their type. Text becomes an Enum, which takes a byte a row."""
    import polars as pl

    kinds = {type(state) for state in variable.states}
    if kinds == {bool} or kinds <= {int, float}:
        return pl.Series(variable.name, np.array(variable.states)[positions])
    labels = pl.Enum([str(state) for state in variable.states])
    codes = positions.astype(np.min_scalar_type(len(variable.states)), copy=False)
    return pl.Series("", codes).cat.to(labels).alias(variable.name)


def worlds_frame(variables: Sequence[Variable], values: Floats) -> pl.DataFrame:
    import polars as pl

    positions = np.indices(values.shape).reshape(len(variables), -1)
    name = "probability"
    while any(variable.name == name for variable in variables):
        name += "_"
    return pl.DataFrame([*map(state_column, variables, positions), pl.Series(name, values.ravel())])
