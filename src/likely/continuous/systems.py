"""Linear equations with normal noise, solved for the variables that were not measured."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from likely.arrays import Flags, Floats, Ints
from likely.continuous.normal import LOG_ROOT_TAU
from likely.errors import QueryError

_LARGEST_DENSE = 160
_ENTRIES_AT_ONCE = 2**21
_SMALL = 2.0**-20  # Makes the factorisation pivot on the equations before their noise.


class Entries(NamedTuple):
    """A sparse matrix with a row for each equation, and a column for each unknown."""

    rows: Ints
    columns: Ints
    values: Floats
    unknowns: int


class System:
    """The posterior of x, where each row of `matrix @ x - sides` is normal with its `sds`.

    It solves the augmented equations of least squares, which unlike a precision matrix allow a
    deviation of 0, and do not square the spread of the deviations. `sides` has a column a case.
    """

    def __init__(self, matrix: Entries, sds: Floats, sides: Floats) -> None:
        self._equations, self._is_noisy = len(sds), sds > 0
        self.noises = int(self._is_noisy.sum())
        self._row_scales = 1 / np.where(self._is_noisy, sds, _exact_scale(sds))
        values = matrix.values * self._row_scales[matrix.rows]
        largest = np.zeros(matrix.unknowns)
        np.maximum.at(largest, matrix.columns, np.abs(values))
        self._scales = np.exp2(-np.round(np.log2(largest)))
        self._solve, log_determinant = _factored(
            matrix._replace(values=values * self._scales[matrix.columns]), self._is_noisy
        )
        self._sides = sides * self._row_scales[:, None]
        residuals, self.means = self._solved(self._sides)
        surplus = self._equations - matrix.unknowns
        log_volume = (log_determinant - surplus * math.log(_SMALL)) / 2 - np.log(self._scales).sum()
        constant = np.log(self._row_scales).sum() - log_volume - surplus * LOG_ROOT_TAU
        squares = np.square(residuals[self._is_noisy] * _SMALL).sum(axis=0)
        self.log_likelihoods: Floats = constant - squares / 2 if surplus else np.zeros_like(squares)

    def _solved(self, sides: Floats) -> tuple[Floats, Floats]:
        solution = self._solve(np.vstack([sides, np.zeros((len(self._scales), sides.shape[1]))]))
        return solution[: self._equations], solution[self._equations :] * self._scales[:, None]

    def loadings(self, forms: Floats) -> Floats:
        """Each column's weighted sum of unknowns, as weights on independent standard normals."""
        above = np.zeros((self._equations, forms.shape[1]))
        solution = self._solve(np.vstack([above, forms * self._scales[:, None]]))
        return solution[: self._equations][self._is_noisy]

    def variances(self, unknowns: list[int]) -> Floats:
        found = []
        step = max(_ENTRIES_AT_ONCE // self._equations, 1)
        for start in range(0, len(unknowns), step):
            some = unknowns[start : start + step]
            forms = np.zeros((len(self._scales), len(some)))
            forms[some, range(len(some))] = 1
            found.append(np.square(self.loadings(forms)).sum(axis=0))
        return np.concatenate([np.empty(0), *found])

    def responses(self, loadings: Floats) -> Floats:
        """How far the unknowns move from their means, for each column of standard normals."""
        sides = np.zeros((self._equations, loadings.shape[1]))
        sides[self._is_noisy] = loadings
        return self._solved(sides)[1]


def _exact_scale(sds: Floats) -> float:
    """An equation without noise may have any scale, and is best given the smallest."""
    return float(2.0 ** np.floor(np.log2(sds[sds > 0].min()))) if sds.any() else 1.0


def _factored(matrix: Entries, is_noisy: Flags) -> tuple[Callable[[Floats], Floats], float]:
    equations = len(is_noisy)
    size, diagonal, beside = (
        equations + matrix.unknowns,
        np.arange(equations),
        matrix.columns + equations,
    )
    rows = np.concatenate([diagonal, matrix.rows, beside])
    columns = np.concatenate([diagonal, beside, matrix.rows])
    values = np.concatenate([is_noisy * _SMALL, matrix.values, matrix.values])
    try:
        if size <= _LARGEST_DENSE:
            dense = np.zeros((size, size))
            dense[rows, columns] = values
            log_determinant = float(np.linalg.slogdet(dense)[1])
            if log_determinant == -math.inf:
                raise np.linalg.LinAlgError
            return lambda sides: np.asarray(np.linalg.solve(dense, sides)), log_determinant
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import splu

        factors = splu(csc_array((values, (rows, columns)), shape=(size, size)))
        return factors.solve, float(np.log(np.abs(factors.U.diagonal())).sum())
    except (np.linalg.LinAlgError, RuntimeError):
        raise determined() from None


def determined() -> QueryError:
    return QueryError(
        "Some measured values follow exactly from the others, so together they have no density. "
        "Leave out those that can be calculated."
    )
