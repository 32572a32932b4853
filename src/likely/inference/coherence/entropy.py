"""The distribution of greatest entropy among those that fit the beliefs.

It is in proportion to e to the power of what some stakes on the accepted bets gain, and those are
the stakes that minimise the total. The engine gives the total, and each bet's mean as its slope.
"""

from __future__ import annotations

import math

import numpy as np

from likely.arrays import Floats
from likely.errors import TooLarge
from likely.inference.coherence.programs import Offers
from likely.inference.coherence.worlds import Worlds
from likely.structure.descriptions import MarkovDescription, Potential
from likely.structure.variables import Variable, Variables

_SETTLED = 1e-6
_ATTEMPTS = 5
_DEEPEST = -700.0  # A weight below e to this power would become zero, which means impossible.


def most_even(variables: Variables, worlds: Worlds, offers: Offers) -> MarkovDescription:
    """A Markov network over the variables, and then over the gates of any long propositions."""
    gates = enumerate(worlds.circuit.gates, 1)
    everything = [*variables, *(Variable(f"(part {n})", tuple(range(g.size))) for n, g in gates)]
    scopes = [tuple([everything[v].name for v in scope]) for scope in worlds.all_scopes]
    tables = worlds.potentials(_Dual(worlds, offers).best_score())
    return MarkovDescription(everything, map(Potential, scopes, tables))


class _Dual:
    def __init__(self, worlds: Worlds, offers: Offers) -> None:
        self._worlds, self._plan = worlds, worlds.plan(maximising=False)
        is_certain = offers.prices * (1 - offers.prices) == 0
        self._offers = Offers(*(column[~is_certain] for column in offers))  # type: ignore[arg-type]
        self._is_ruled_out = offers.score(is_certain * 1.0, len(worlds.tables)) < 0
        self._cells = np.concatenate([3 * at + t for at, t in enumerate(worlds.tables)], axis=None)

    def best_score(self) -> Floats:
        from scipy.optimize import minimize

        stakes = np.zeros(len(self._offers.prices))
        options = {"ftol": 0, "gtol": 1e-12, "maxcor": 50, "maxiter": 5000}
        for _ in range(_ATTEMPTS):
            if len(stakes):
                limits = [(0, None)] * len(stakes)
                stakes = minimize(
                    self._total, stakes, jac=True, method="L-BFGS-B", bounds=limits, options=options
                ).x
            if np.abs(np.minimum(self._total(stakes)[1], stakes)).max(initial=0) < _SETTLED:
                return self._score(stakes)[0]
        raise TooLarge("The search for the greatest entropy did not settle. `bounds` still works.")

    def _score(self, stakes: Floats) -> tuple[Floats, float]:
        """The score, lowered so that nothing overflows, and by how much."""
        score = self._offers.score(stakes, len(self._worlds.tables))
        tops = score.max(axis=1, keepdims=True, where=~self._is_ruled_out, initial=0)
        lowered = np.where(self._is_ruled_out, -math.inf, np.maximum(score - tops, _DEEPEST))
        return lowered, float(tops.sum())

    def _total(self, stakes: Floats) -> tuple[float, Floats]:
        score, lowered_by = self._score(stakes)
        plan = self._plan.with_tables(self._worlds.potentials(score))
        log_total, results = plan.run(b"")
        marginals = plan.machine.in_given_order(results)[: len(self._cells)]
        chances = np.bincount(self._cells, marginals, score.size).reshape(score.shape)
        means = (chances[self._offers.beliefs] * self._offers.payoffs).sum(axis=1)
        return log_total + lowered_by, means
