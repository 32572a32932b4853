"""Uniform random numbers, from many xoshiro256+ streams side by side.

Drawing is most of the cost of sampling, and these streams vectorise where NumPy's do not.
"""

from __future__ import annotations

import numpy as np

from likely.arrays import Array, Floats
from likely.jit import Kernel

STREAMS = 128


class Uniforms:
    def __init__(self, seed: np.random.SeedSequence) -> None:
        self._state = np.random.SFC64(seed).random_raw((4, STREAMS))

    def random(self, rows: int, columns: int) -> Floats:
        """Multiples of 2**-53 from 0 up to, but not including, 1."""
        numbers = np.empty((-(-rows * columns // STREAMS), STREAMS))
        with np.errstate(over="ignore"):  # Sums wrap round on purpose.
            first, second, third, fourth = self._state
            _fill.sized(4 * numbers.size)(first, second, third, fourth, numbers)
        return numbers.reshape(-1)[: rows * columns].reshape(rows, columns)


@Kernel
def _fill(first: Array, second: Array, third: Array, fourth: Array, numbers: Floats) -> None:
    for row in numbers:
        for i in range(len(row)):
            a, b, c, d = first[i], second[i], third[i], fourth[i]
            row[i] = np.int64((a + d) >> np.uint64(11)) * 2.0**-53
            c, d = c ^ a, d ^ b
            first[i], second[i], third[i] = a ^ d, b ^ c, c ^ (b << np.uint64(17))
            fourth[i] = d << np.uint64(45) | d >> np.uint64(19)
