"""Independence, by the numbers."""

from __future__ import annotations

import numpy as np

from likely.arrays import Floats

TOLERANCE = 1e-9


def is_independent(logs: Floats) -> bool:
    """Whether the last two axes of a table of log probabilities are independent given the first.

    The test is relative, so a dependence among rare events counts too.
    """
    first = np.logaddexp.reduce(logs, axis=2, keepdims=True)
    second = np.logaddexp.reduce(logs, axis=1, keepdims=True)
    known = np.logaddexp.reduce(first, axis=1, keepdims=True)
    return bool(np.isclose(logs + known, first + second, rtol=1e-14, atol=TOLERANCE).all())
