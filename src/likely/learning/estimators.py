"""From counts to a network's numbers."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from likely.arrays import Floats
from likely.learning.likelihood import counts_of_own_rows, weighted_logs
from likely.learning.parameters import Parameters


class Estimator(Protocol):
    """Vectors are laid out as in `Parameters`."""

    def numbers(self, counts: Floats) -> Floats:
        """The numbers with the greatest log likelihood of these counts plus `log_prior`."""

    def log_prior(self, numbers: Floats) -> float: ...


class Dirichlet:
    """Adds imaginary rows: `prior` to each cell, and `strength` drawn from the given network."""

    def __init__(self, parameters: Parameters, prior: float, strength: float | None) -> None:
        self._parameters = parameters
        self._imaginary = np.where(parameters.is_free, float(prior), 0.0)
        self._unsupported = 1 / parameters.row_sums(np.ones(len(parameters.given)))
        if strength is not None:
            self._imaginary += strength * parameters.is_free * counts_of_own_rows(parameters)
            self._unsupported = parameters.given

    def numbers(self, counts: Floats) -> Floats:
        return self._parameters.normalised(counts + self._imaginary, self._unsupported)

    def log_prior(self, numbers: Floats) -> float:
        return weighted_logs(self._imaginary, numbers)
