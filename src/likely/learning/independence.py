"""Tests of conditional independence on data."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from likely.arrays import Floats, Ints
from likely.errors import QueryError
from likely.formats.tables import match_columns
from likely.jit import Kernel
from likely.learning.checks import check_choice, names_in
from likely.learning.columns import BINS, Binning, variables_of
from likely.learning.counting import Scopes, count
from likely.learning.data import Reading, Weights, encoded
from likely.learning.parts import Parts
from likely.learning.rows import Rows
from likely.structure.nodes import check_table_size

TESTS = ("g", "chi-square")
_COUNTS_AT_ONCE = 2**22


@dataclass(frozen=True)
class Independence:
    """A small `p_value` speaks against independence. `rows` is the weight of the rows used."""

    statistic: float
    degrees_of_freedom: int
    p_value: float
    rows: float


def independence_test(
    data: Any,
    first: str,
    second: str,
    given: str | Iterable[str] = (),
    *,
    test: str = "g",
    weights: Weights = None,
    bins: Binning = BINS,
) -> Independence:
    """Test whether two columns are independent given others, on the rows that show them all.

    `test` is "g", the likelihood ratio, or Pearson's "chi-square".
    """
    check_choice("test", test, TESTS)
    names = [*names_in(given), str(first), str(second)]
    if len(set(names)) < len(names):
        raise QueryError(f"A test takes each column once, found {', '.join(names)}.")
    batches = Reading(names, weights=weights).parts(data)
    found = {variable.name: variable for variable in variables_of(batches, bins, named=True)}
    variables = [found[column] for column in match_columns(found, names).values()]
    sizes = [len(variable.states) for variable in variables]
    check_table_size("The table of this test", sizes)
    rows = batches.map(encoded, variables, "raise")
    ((statistic, freedom, used, p_value),) = outcomes_of_tests(
        rows, sizes, [range(len(names))], test
    ).tolist()
    return Independence(statistic, int(freedom), p_value, used)


def outcomes_of_tests(
    data: Parts[Rows], sizes: Sequence[int], scopes: Sequence[Sequence[int]], test: str = "g"
) -> Floats:
    """For the last two of each scope given the rest: statistic, freedom, rows and p-value."""
    from scipy.special import chdtrc

    results = np.zeros((len(scopes), 4))
    ends = np.cumsum([math.prod([sizes[v] for v in scope]) for scope in scopes]) // _COUNTS_AT_ONCE
    for batch in np.split(np.arange(len(scopes)), np.flatnonzero(np.diff(ends)) + 1):
        layout = Scopes([scopes[at] for at in batch], sizes)
        counts, found = data.total(count, layout), np.zeros((len(batch), 3))
        shapes = np.array([shape[-2:] for shape in layout.shapes], np.int64).reshape(-1, 2)
        _statistics.sized(4 * len(counts))(counts, layout.places, shapes, test != "g", found)
        results[batch, :3] = found
    statistics, freedom = np.maximum(results[:, 0], 0, out=results[:, 0]), results[:, 1]
    results[:, 3] = np.where(freedom > 0, chdtrc(np.maximum(freedom, 1), statistics), 1.0)
    return results


@Kernel
def _statistics(counts: Floats, places: Ints, shapes: Ints, pearson: bool, found: Floats) -> None:
    """States that a setting never shows give no freedom there."""
    for test in range(len(shapes)):
        height, width = shapes[test, 0], shapes[test, 1]
        across, down = np.zeros(height), np.zeros(width)
        for start in range(places[test], places[test + 1], height * width):
            total, lines, columns = 0.0, 0, 0
            for i in range(height):
                for j in range(width):
                    seen = counts[start + i * width + j]
                    across[i] = seen + (across[i] if j else 0.0)
                    down[j] = seen + (down[j] if i else 0.0)
                total += across[i]
                lines += across[i] > 0
            for j in range(width):
                columns += down[j] > 0
            for i in range(height if total else 0):
                for j in range(width):
                    seen, expected = counts[start + i * width + j], across[i] * down[j] / total
                    if pearson and expected:
                        found[test, 0] += (seen - expected) ** 2 / expected
                    elif seen:
                        found[test, 0] += 2 * seen * math.log(seen / expected)
            found[test, 1] += (lines - 1) * (columns - 1) if total else 0
            found[test, 2] += total
