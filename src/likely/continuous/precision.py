"""All marginals of a Gaussian network from its sparse precision matrix, without any covariance."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import cast

import numpy as np

from likely.arrays import Flags, Floats, Ints
from likely.continuous.mixed import Mixed
from likely.jit import Kernel
from likely.structure.laws import Gaussian

_FEWEST = 30  # Fewer variables do not repay loading SciPy.
_WORST_CONDITION = 1e6


def precision_of(mixed: Mixed) -> Precision | None:
    """The model's precision matrix, if it is large and has one."""
    if "precision" not in mixed.derived:
        fits = len(mixed.variables) >= _FEWEST and mixed.is_gaussian
        laws = [cast(Gaussian, laws[0]) for laws in mixed.laws.values()] if fits else []
        fits = fits and all(law.sd or v in mixed.constants for v, law in enumerate(laws))
        mixed.derived["precision"] = Precision(mixed, laws) if fits else None
    return cast("Precision | None", mixed.derived["precision"])


class Precision:
    """The order and the pattern of the factor are found once, and serve for any evidence."""

    def __init__(self, mixed: Mixed, laws: list[Gaussian]) -> None:
        from scipy import sparse

        count, positions = len(laws), mixed.variables.positions
        means: dict[int, float] = {}
        for variable in mixed.description.order:
            means[variable] = mixed.mean(laws[variable], means)
        self._means = np.array([means[variable] for variable in range(count)])
        self._constants = list(mixed.constants)
        entries = [(v, v, 1 / (law.sd or 1)) for v, law in enumerate(laws)]
        entries += [
            (v, positions[name], -weight / law.sd)
            for v, law in enumerate(laws)
            for name, weight in law.weights
        ]
        rows, columns, values = map(np.array, zip(*entries, strict=True))
        whitened = sparse.csc_array((values, (rows, columns)), shape=(count, count))
        self._places, factor = _pattern(rows, columns, count)
        self._starts, self._rows = factor.indptr.astype(np.int64), factor.indices.astype(np.int64)
        self._order = np.argsort(self._places)
        matrix = (whitened.T @ whitened).tocsr()
        owners = np.repeat(self._order, np.diff(self._starts))
        self._values = np.asarray(matrix[self._order[self._rows], owners]).ravel()
        self._work = 3 * float(np.square(np.diff(self._starts)).sum()) + 10 * count

    def moments(self, measured: Mapping[int, float]) -> Floats | None:
        """Each variable's mean and deviation, unless rounding would spoil them."""
        if any(variable in measured for variable in self._constants):
            return None
        variables, values = list(measured), np.fromiter(measured.values(), float, len(measured))
        known, shifts = np.zeros(len(self._means), bool), np.zeros(len(self._means))
        places = self._places[variables]
        known[places], shifts[places] = True, values - self._means[variables]
        if self._constants:
            known[self._places[self._constants]] = True
        found = np.empty((len(known), 2))
        arrays = self._starts, self._rows, self._values, self._order, self._means
        if not _moments.sized(self._work)(*arrays, known, shifts, found) < _WORST_CONDITION:
            return None
        found[variables, 0] = values
        return found


def _pattern(rows: Ints, columns: Ints, count: int):  # type: ignore[no-untyped-def]
    """Each variable's place in a good order, and a Cholesky factor in which nothing cancels."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    families = sparse.csc_array((np.ones(len(rows)), (rows, columns)), shape=(count, count))
    links = families.T @ families
    laplacian = sparse.diags_array(links.sum(axis=0) * (1 + 1e-9)) - links
    options = {"SymmetricMode": True}
    factors = splu(laplacian.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options=options)
    factor = factors.L
    factor.eliminate_zeros()
    factor.sort_indices()
    return factors.perm_c.astype(np.int64), factor


@Kernel
def _moments(
    starts: Ints,
    rows: Ints,
    values: Floats,
    order: Ints,
    means: Floats,
    known: Flags,
    shifts: Floats,
    found: Floats,
) -> float:
    """Factor as L D L', solve, and invert on L's pattern (Takahashi). Returns the condition.

    Each column starts with its diagonal. A known variable's links move to the right-hand side.
    """
    count = len(known)
    factor, inverse, sides = values.copy(), np.zeros(len(values)), np.zeros(count)
    for j in range(count):
        for a in range(starts[j] + 1, starts[j + 1]):
            if known[j] or known[rows[a]]:
                sides[rows[a]] -= factor[a] * shifts[j]
                sides[j] -= factor[a] * shifts[rows[a]]
                factor[a] = 0.0
    for j in range(count):
        pivot = factor[starts[j]]
        if not pivot > 0:
            return math.inf
        for a in range(starts[j] + 1, starts[j + 1]):
            ratio, at, last = factor[a] / pivot, starts[rows[a]], starts[rows[a] + 1] - 1
            for b in range(a, starts[j + 1]):
                while at < last and rows[at] < rows[b]:
                    at += 1
                if rows[at] != rows[b]:
                    return math.inf
                factor[at] -= ratio * factor[b]
            factor[a] = ratio
            sides[rows[a]] -= ratio * sides[j]
    condition = 0.0
    for j in range(count - 1, -1, -1):
        first = starts[j]
        shift, variance = sides[j] / factor[first], 1 / factor[first]
        for a in range(first + 1, starts[j + 1]):
            at = starts[rows[a]]
            shift -= factor[a] * sides[rows[a]]
            inverse[a] -= factor[a] * inverse[at]
            for b in range(a + 1, starts[j + 1]):
                while rows[at] < rows[b]:
                    at += 1
                inverse[a] -= factor[b] * inverse[at]
                inverse[b] -= factor[a] * inverse[at]
            variance -= factor[a] * inverse[a]
        if known[j]:
            shift, variance = 0.0, 0.0
        if not (variance >= 0 and abs(shift + means[order[j]]) < math.inf):
            return math.inf
        sides[j], inverse[first] = shift, variance
        found[order[j], 0], found[order[j], 1] = means[order[j]] + shift, math.sqrt(variance)
        condition = max(condition, variance * values[first])
    return condition
