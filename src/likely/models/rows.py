"""Tables from the rows that users write, keyed by states."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError, listing, suggestion
from likely.structure.descriptions import describe_setting
from likely.structure.nodes import check_table_size
from likely.structure.variables import BOOLEAN, Variable, checked_variable


def probability(value: object, what: str) -> float:
    if (
        type(value) is not float
        and not isinstance(value, Real)
        and not hasattr(value, "as_integer_ratio")
    ):
        raise ModelError(f"{what} holds {value!r}, which is not a number.")
    return float(value)  # type: ignore[arg-type]


def as_array(values: object, what: str) -> Floats:
    try:
        return np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError):
        raise ModelError(f"{what} must be a dict, or an array of numbers.") from None


def variable_of_rows(name: str, rows: Any, states: Sequence[Any] | None) -> Variable:
    """The variable, with the states that were given or else those that its rows name."""
    if states is not None:
        return checked_variable(name, states)
    listed = list(rows.values()) if isinstance(rows, Mapping) else [rows]
    if any(isinstance(row, list | tuple | np.ndarray) for row in listed):
        raise ModelError(f"The numbers of {name} come without names. Give `states` to `cpt`.")
    named = [
        row if isinstance(row, Mapping) else [row]
        for row in listed
        if isinstance(row, Mapping | str)
    ]
    if not named:
        return checked_variable(name, BOOLEAN)
    fullest = max(named, key=len)
    if len(fullest) == 1:
        return checked_variable(name, dict.fromkeys(state for row in named for state in row))
    variable = checked_variable(name, fullest)
    for row in named:
        for state in row:
            if state not in fullest and variable.find(state) is None:
                raise ModelError(
                    f"One row of {name} has the states {listing(fullest)}, and another has "
                    f"{state!r}.{suggestion(state, fullest)} If no row lists all the states, give "
                    "`states` to `cpt`."
                )
    return variable


def table_of(variable: Variable, parents: Sequence[Variable], rows: Any) -> Floats:
    """The table with an axis for each parent and then the variable. Its sums are not checked."""
    shape = [len(each.states) for each in (*parents, variable)]
    check_table_size(f"The table of {variable.name}", shape)
    if not isinstance(rows, Mapping):
        return as_array(rows, f"The table of {variable.name}")
    what = f"The table of {variable.name}"
    return _in_order(parents, rows, lambda row: row_of(variable, row, what), what).reshape(shape)


def values_of(parents: Sequence[Variable], values: Any, what: str) -> Floats:
    """One number for each setting of the parents."""
    shape = [len(parent.states) for parent in parents]
    check_table_size(what, shape)
    if not isinstance(values, Mapping):
        return as_array(values, what)
    return _in_order(parents, values, lambda value: probability(value, what), what).reshape(shape)


def _in_order(
    parents: Sequence[Variable], rows: Mapping[Any, Any], read: Callable[[Any], object], what: str
) -> Floats:
    found: dict[int, object] = {}
    for key, row in rows.items():
        position = setting_of(parents, key, what)
        if position in found:
            raise ModelError(f"{what} has two rows for {describe_setting(parents, position)}.")
        found[position] = read(row)
    count = math.prod([len(parent.states) for parent in parents])
    if len(found) < count:
        missing = next(position for position in range(count) if position not in found)
        others = f", and {count - len(found) - 1:,} more" if count - len(found) > 1 else ""
        raise ModelError(f"{what} lacks the row for {describe_setting(parents, missing)}{others}.")
    return np.array([found[position] for position in range(count)])


def setting_of(variables: Sequence[Variable], key: object, what: str) -> int:
    """The number of the row that a state, or a tuple of states, stands for."""
    states = key if isinstance(key, tuple) else (key,)
    if len(states) != len(variables):
        names = ", ".join(variable.name for variable in variables)
        raise ModelError(f"{what} has the key {key!r}; a key gives one state each of ({names}).")
    position = 0
    try:
        for variable, state in zip(variables, states, strict=True):
            position = position * len(variable.states) + variable.index(state, ModelError)
    except ModelError as error:
        raise ModelError(f"{what} has the key {key!r}, but {error}") from None
    return position


def row_of(variable: Variable, row: object, what: str) -> list[float]:
    size = len(variable.states)
    if isinstance(row, str):
        row = {row: 1.0}
    if isinstance(row, Mapping):
        numbers = {variable.index(s, ModelError): probability(p, what) for s, p in row.items()}
        if len(numbers) < len(row):
            raise ModelError(f"{what} names a state twice in {row!r}.")
        return [numbers.get(state, 0.0) for state in range(size)]
    if isinstance(row, list | tuple | np.ndarray):
        if len(row) != size:
            raise ModelError(f"{what} has a row of {len(row)} numbers, for {size} states.")
        return [probability(number, what) for number in row]
    chance = probability(row, what)
    if variable.true_state is None:
        raise ModelError(
            f"{what} has the single number {row!r} as a row, but none of the states "
            f"({listing(variable.states)}) means true."
        )
    return (
        [chance, complement(chance)] if variable.true_state == 0 else [complement(chance), chance]
    )


def complement(chance: float) -> float:
    """One minus the chance as it was written: 1 - 0.999999999 is 1e-9, to the last digit."""
    if not 0.5 < chance < 1:
        return max(1 - chance, 0.0)
    digits = repr(chance)[2:]
    return (10 ** len(digits) - int(digits)) / 10 ** len(digits)
