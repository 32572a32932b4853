"""What a set of weighted samples is worth."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from likely.arrays import Floats, Ints

_FEWEST_EFFECTIVE = 100
_HEAVIEST_TAIL = 0.7  # Past this Pareto shape, no practical number of samples gives a sound error.
_LARGEST_SHORTFALL = 3.5
_SIGNIFICANT = 4.0  # In standard errors.
_UNSEEN = (
    1.5  # Half of the rule of three: what n samples all missed may still have a chance of 3/n.
)


class Weights:
    """Samples in different `families` count as independent. `scaled` has a largest weight of 1.

    If one step took most of the weight from all samples alike, the proposal had overrated them all.
    Their weights may then be even while better worlds were never drawn, and they are `misled`.
    """

    def __init__(self, logs: Floats, families: Ints, shortfall: float = 0.0) -> None:
        self.misled = shortfall > _LARGEST_SHORTFALL
        self.logs, self.families, self.count = logs, families, len(logs)
        top = float(logs.max())
        self.scaled: Floats = np.exp(logs - top) if top > -math.inf else np.zeros(len(logs))
        self._sums = np.bincount(families, self.scaled)
        total = float(self._sums.sum())
        self.log_mean = top + math.log(total / self.count) if total else -math.inf
        self.effective = total**2 / float(np.square(self._sums).sum()) if total else 0.0

    @property
    def efficiency(self) -> float:
        return 0.0 if self.misled else self.effective / self.count

    @property
    def relative_error(self) -> float:
        """The standard error of the mean, as a share of it."""
        seen = max(1 / max(self.effective, 1) - 1 / self.count, 0)
        return math.sqrt(seen + (_UNSEEN / self.count) ** 2)

    @cached_property
    def tail(self) -> float:
        """Hill's estimate of the Pareto shape. Unlike a fit, it is near 0 for even weights."""
        sums = np.sort(self._sums[self._sums > 0])
        largest = int(min(len(sums) / 5, 3 * math.sqrt(len(sums))))
        logs = np.log(sums[-largest - 1 :])
        return float(logs[1:].mean() - logs[0]) if largest else math.inf

    @property
    def doubt(self) -> str | None:
        if self.effective < _FEWEST_EFFECTIVE:
            return f"the {self.count:,} samples are worth only {self.effective:.0f} of equal weight"
        if self.tail > _HEAVIEST_TAIL:
            return f"a few samples hold too much of the weight (Pareto k = {self.tail:.2f})"
        return (
            "the proposal overrated every sample, so better ones may be missing"
            if self.misled
            else None
        )

    def falls_short_of(self, other: Weights) -> bool:
        """Whether the other found clearly more mass. A mean can miss mass, but hardly invent it."""
        noise = math.hypot(self.relative_error, other.relative_error)
        return other.log_mean > self.log_mean + _SIGNIFICANT * noise

    def share(self, hits: Floats) -> tuple[float, float]:
        """The weighted mean of ones and zeros, and how many plain trials would be as precise."""
        total = float(self.scaled.sum())
        mean = min(float((self.scaled * hits).sum()) / total, 1.0)
        residuals = np.bincount(self.families, self.scaled * (hits - mean)) / total
        variance, spread = float(np.square(residuals).sum()), mean * (1 - mean)
        return mean, min(self.effective, spread / variance if variance and spread else math.inf)
