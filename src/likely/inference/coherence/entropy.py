"""The distribution of greatest entropy among those that fit the beliefs.

It is in proportion to e to the power of what some stakes on the accepted bets gain, and those are
the stakes that minimise the total. The engine gives the total, and each bet's mean as its slope.
"""

from __future__ import annotations

import math

import numpy as np

from likely.arrays import Floats
from likely.errors import TooLarge
from likely.inference.coherence.questions import Believed
from likely.inference.coherence.worlds import LOST, WON
from likely.structure.descriptions import MarkovDescription, Potential
from likely.structure.variables import Variable

_SETTLED, _TOLERATED = 1e-7, 1e-5  # In the logarithm of a belief's odds.
_SWEEPS = 50
_DEEPEST = -700.0  # A weight below e to this power would become zero, which means impossible.


def most_even(believed: Believed) -> MarkovDescription:
    """A Markov network over the variables, and then over the gates of any long propositions."""
    worlds = believed.worlds
    gates = enumerate(worlds.circuit.gates, 1)
    parts = [Variable(f"(part {number})", tuple(range(gate.size))) for number, gate in gates]
    everything = [*believed.variables, *parts]
    scopes = [tuple([everything[v].name for v in scope]) for scope in worlds.all_scopes]
    tables = worlds.potentials(_Dual(believed).best_score())
    return MarkovDescription(everything, map(Potential, scopes, tables))


class _Dual:
    def __init__(self, believed: Believed) -> None:
        worlds, offers = believed.worlds, believed.offers
        self._worlds, self._plan = worlds, worlds.plan(maximising=False)
        self._is_ruled_out = believed.ruled_out()
        self._offers = offers.only(self._is_ruled_out[offers.beliefs, LOST:].sum(axis=1) == 0)
        self._cells = np.concatenate([3 * at + t for at, t in enumerate(worlds.tables)], axis=None)

    def best_score(self) -> Floats:
        """The total hardly feels a rare condition, so each stake is then set by its own odds."""
        stakes = self._descended()
        tickets = np.abs(self._offers.tickets)
        for _ in range(_SWEEPS):
            (unsettled,) = (np.abs(self._corrections(stakes)) * tickets > _SETTLED).nonzero()
            if not len(unsettled):
                break
            for at in unsettled:
                stakes[at] += self._corrections(stakes)[at]
        if not (np.abs(self._corrections(stakes)) * tickets < _TOLERATED).all():
            raise TooLarge("The search for the greatest entropy did not settle; `bounds` works.")
        return self._score(stakes)[0]

    def _descended(self) -> Floats:
        from scipy.optimize import minimize

        start = np.zeros(len(self._offers.prices))
        if not len(start):
            return start
        limits = [(0, None)] * len(start)
        options = {"ftol": 0, "gtol": 1e-10, "maxcor": 10, "maxiter": 5000}
        return minimize(
            self._total, start, jac=True, method="L-BFGS-B", bounds=limits, options=options
        ).x

    def _corrections(self, stakes: Floats) -> Floats:
        """The change to each stake, on its own, that would make its bet fair or withdraw it."""
        gains = np.abs(self._run(stakes)[1] * self._offers.payoffs).clip(1e-300)
        return np.maximum(np.log(gains[:, LOST] / gains[:, WON]) / self._offers.tickets, -stakes)

    def _total(self, stakes: Floats) -> tuple[float, Floats]:
        log_total, chances = self._run(stakes)
        return log_total, (chances * self._offers.payoffs).sum(axis=1)

    def _run(self, stakes: Floats) -> tuple[float, Floats]:
        """The logarithm of the total, and the chance of each outcome of each bet."""
        score, lowered_by = self._score(stakes)
        plan = self._plan.with_tables(self._worlds.potentials(score))
        log_total, results = plan.run(b"")
        marginals = plan.machine.in_given_order(results)[: len(self._cells)]
        chances = np.bincount(self._cells, marginals, score.size).reshape(score.shape)
        return log_total + lowered_by, np.asarray(chances[self._offers.beliefs], np.float64)

    def _score(self, stakes: Floats) -> tuple[Floats, float]:
        """The score, lowered so that nothing overflows, and by how much."""
        score = self._offers.score(stakes, len(self._worlds.tables))
        score[self._is_ruled_out] = -math.inf
        tops = score.max(axis=1, keepdims=True)
        lowered = np.where(self._is_ruled_out, -math.inf, np.maximum(score - tops, _DEEPEST))
        return lowered, float(tops.sum())
