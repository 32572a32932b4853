"""Linear programs with a column for each world, solved by generating the columns that help.

Each end of a belief is a bet that the believer accepts, and a distribution fits the beliefs if none
of these bets has a negative mean. That is linear also for conditional beliefs. A distribution is
scaled so that a chosen `unit` has the mean 1, which makes a conditional question linear too.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from likely.arrays import Flags, Floats, Ints
from likely.errors import TooLarge
from likely.inference.coherence.assessments import Assessment
from likely.inference.coherence.worlds import Worlds

VIOLATION = 1e-9  # Less than this is rounding.
_GAIN = 1e-11
# Whether to presolve, and the tolerance, in turn: the solver can stall where masses differ widely.
_ATTEMPTS = (
    (False, 1e-10),
    (True, 1e-10),
    (False, 1e-9),
    (True, 1e-9),
    (False, 1e-8),
    (True, 1e-8),
)
_MOST_ROUNDS = 5000
_SPARE_COLUMNS = 2  # For each row, those kept although the solution does not use them.
_FRESH_STARTS = 60


class Offers(NamedTuple):
    """The bets accepted: the belief behind each, its price, and how many tickets it buys."""

    beliefs: Ints
    prices: Floats
    tickets: Floats

    @staticmethod
    def of(assessments: Sequence[Assessment]) -> Offers:
        buying = [(at, each.lower, 1) for at, each in enumerate(assessments) if each.lower > 0]
        selling = [(at, each.upper, -1) for at, each in enumerate(assessments) if each.upper < 1]
        beliefs, prices, signs = np.array([*buying, *selling], np.float64).reshape(-1, 3).T
        # More tickets at long odds keep the small side of a bet above the solver's tolerance.
        spreads = np.sqrt(prices * (1 - prices))
        return Offers(beliefs.astype(np.int64), prices, signs / np.where(spreads, spreads, 1))

    def only(self, kept: Flags) -> Offers:
        return Offers(self.beliefs[kept], self.prices[kept], self.tickets[kept])

    @property
    def payoffs(self) -> Floats:
        """By bet and outcome."""
        per_ticket = np.stack([np.zeros(len(self.prices)), -self.prices, 1 - self.prices], axis=1)
        return per_ticket * self.tickets[:, None]

    def score(self, stakes: Floats, conditionals: int) -> Floats:
        """What these multiples of the bets gain, by conditional and outcome."""
        score = np.zeros((conditionals, 3))
        np.add.at(score, self.beliefs, stakes[:, None] * self.payoffs)
        return score


class Solved(NamedTuple):
    value: float
    worlds: Ints
    masses: Floats
    shortfalls: Floats  # By how much each bet's mean is negative.
    stakes: Floats  # The dual: a multiple of each bet.


class Program:
    """`unit`, like a cost, is a score of `worlds`."""

    def __init__(self, worlds: Worlds, offers: Offers, unit: Floats) -> None:
        self._worlds, self._offers, self._unit = worlds, offers, unit
        self._payoffs = offers.payoffs
        self._random = np.random.default_rng(0)

    def nearest(self, known: Ints) -> Solved | None:
        """The distribution that falls least short. None if the unit is zero in every world."""
        worlds = np.concatenate([known, self._starts(), self._worlds.best(self._unit)])
        if not self._scores(worlds, self._unit).any():
            return None
        return self._generate(worlds, np.zeros_like(self._unit), None)

    def least(self, cost: Floats, start: Solved) -> float:
        """The lowest mean of a cost, which is not negative, from a distribution that fits."""
        return self._generate(start.worlds, cost, start.shortfalls).value

    def _generate(self, worlds: Ints, cost: Floats, allowed: Floats | None) -> Solved:
        worlds, before = self._distinct(worlds), math.inf
        for _ in range(_MOST_ROUNDS):
            solved, price = self._solve(worlds, cost, allowed)
            if solved.value <= 1e-15:
                return solved
            gain = self._offers.score(solved.stakes, len(cost)) + price * self._unit - cost
            new = self._helpful(solved, gain)
            if not len(new):
                return solved
            if solved.value < before - 1e-9:  # Only after progress, so that it cannot cycle.
                before, most = solved.value, (1 + _SPARE_COLUMNS) * (len(self._payoffs) + 1)
                merit = np.where(solved.masses > 0, math.inf, self._scores(worlds, gain))
                worlds = worlds[np.argsort(-merit, kind="stable")[:most]]
            worlds = np.concatenate([worlds, new])
        raise TooLarge(f"The beliefs were not solved in {_MOST_ROUNDS:,} rounds. Use fewer.")

    def _helpful(self, solved: Solved, gain: Floats) -> Ints:
        """New worlds with a positive gain. Only the engine can tell that there is none."""

        def new_among(found: Ints) -> Ints:
            found = found[self._scores(found, gain) > _GAIN]
            return self._distinct(np.concatenate([solved.worlds, found]))[len(solved.worlds) :]

        starts = np.concatenate([solved.worlds[solved.masses > 0], self._starts()])
        new = new_among(self._worlds.climbed(starts, gain))
        return new if len(new) else new_among(self._worlds.best(gain))

    def _starts(self) -> Ints:
        if self._worlds.listed is not None:
            return self._worlds.listed
        sizes = self._worlds.sizes
        return self._worlds.completed(
            self._random.integers(sizes, size=(_FRESH_STARTS, len(sizes)))
        )

    def _distinct(self, worlds: Ints) -> Ints:
        """The first world with each pattern of outcomes."""
        first: dict[bytes, int] = {}
        for at, outcomes in enumerate(self._worlds.outcomes(worlds).astype(np.int8)):
            first.setdefault(outcomes.tobytes(), at)
        return worlds[list(first.values())]

    def _scores(self, worlds: Ints, score: Floats) -> Floats:
        return score[np.arange(len(score)), self._worlds.outcomes(worlds)].sum(axis=1)

    def _solve(self, worlds: Ints, cost: Floats, allowed: Floats | None) -> tuple[Solved, float]:
        """Over these worlds alone. Shortfalls cost 1 each, or else are free as far as `allowed`."""
        bets, count = len(self._payoffs), len(worlds)
        outcomes = self._worlds.outcomes(worlds)[:, self._offers.beliefs]
        limits = np.tile([0, math.inf], (count + bets, 1))
        if allowed is not None:
            limits[count:, 1] = allowed
        result = _solution(
            np.concatenate([self._scores(worlds, cost), np.full(bets, float(allowed is None))]),
            -np.concatenate([self._payoffs[np.arange(bets), outcomes], np.eye(bets)]).T,
            np.zeros(bets),
            np.concatenate([self._scores(worlds, self._unit), np.zeros(bets)])[None],
            [1.0],
            limits,
        )
        masses, shortfalls = np.split(np.maximum(result.x, 0), [count])
        stakes = np.maximum(-result.ineqlin.marginals, 0)
        return Solved(result.fun, worlds, masses, shortfalls, stakes), result.eqlin.marginals[0]


def _solution(*program: object) -> Any:
    from scipy.optimize import linprog

    for presolve, tolerance in _ATTEMPTS:
        options = {f"{side}_feasibility_tolerance": tolerance for side in ("primal", "dual")}
        result = linprog(*program, method="highs-ds", options={"presolve": presolve, **options})
        if result.success:
            return result
    raise TooLarge(
        "The beliefs' probabilities span too many orders of magnitude to solve reliably."
    )
