"""The BIC of conditional linear Gaussian families, from the moments of each setting's rows."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError
from likely.learning.gaussian.data import Sample
from likely.learning.rows import census_of
from likely.learning.scores import CountScore, Family
from likely.structure.variables import Variables

_COLLINEAR = 1e-10  # A column with less of its variance left than this follows from the others.
_KEPT_ENTRIES = 2**24


class MixedScore:
    """Without `penalised` it is the log likelihood. A family that cannot be fitted scores -inf."""

    def __init__(self, sample: Sample, variables: Variables, *, penalised: bool = True) -> None:
        self._sample, self._variables = sample, variables
        self.variables, self.rows = len(variables), float(sample.weights.sum())
        self.tolerance = 1e-9 + 1e-11 * self.rows * math.log(self.rows + 2)
        self._penalty = max(math.log(self.rows), 0.0) / 2 * penalised
        self._discrete = [at for at, states in enumerate(variables.states) if states]
        self._continuous = [at for at, states in enumerate(variables.states) if not states]
        self._place = {
            v: at for kind in (self._discrete, self._continuous) for at, v in enumerate(kind)
        }
        values = np.array([sample.columns[variables.names[at]] for at in self._continuous])
        for at in np.flatnonzero(np.ptp(values, axis=1) == 0)[:1]:
            name = variables.names[self._continuous[at]]
            raise ModelError(
                f"{name} never varies, so it has no density. Leave it out with `ignore`."
            )
        values -= (values @ sample.weights / self.rows)[:, None]
        scales = np.sqrt(np.square(values) @ sample.weights / self.rows)
        self._values, self._log_scales = values / scales[:, None], np.log(scales)
        self._moments: dict[tuple[int, ...], tuple[Floats, Floats] | None] = {}
        self._held = 0
        if self._discrete:
            rows = sample.rows([variables[at] for at in self._discrete])
            sizes = [len(variables.states[at]) for at in self._discrete]
            kind = "bic" if penalised else "likelihood"
            self._counts = CountScore(rows, rows.total(census_of), sizes, kind, 0)

    def around(self, families: Sequence[Family]) -> Floats:
        scores = np.full((len(families), self.variables), -math.inf)
        place, states = self._place, self._variables.states
        if counted := [row for row, (child, _) in enumerate(families) if states[child]]:
            among = [
                (place[c], tuple([place[p] for p in ps]))
                for c, ps in (families[r] for r in counted)
            ]
            scores[np.ix_(counted, self._discrete)] = self._counts.around(among)
        for row, (child, parents) in enumerate(families):
            if states[child]:
                continue
            switches = {parent for parent in parents if states[parent]}
            inputs = [place[parent] for parent in parents if not states[parent]]
            scores[row, self._continuous] = self._regressions(place[child], inputs, switches)
            for other in self._discrete:
                found = self._regressions(place[child], inputs, switches ^ {other})
                scores[row, other] = found[place[child]]
        return scores

    def _moments_by(self, switches: tuple[int, ...]) -> tuple[Floats, Floats] | None:
        """Each setting's weight and covariance matrix, unless some setting has next to no rows."""
        if switches not in self._moments:
            if self._held > _KEPT_ENTRIES:
                self._moments, self._held = {}, 0
            self._moments[switches] = found = self._measured(switches)
            self._held += found[1].size if found else 1
        return self._moments[switches]

    def _measured(self, switches: tuple[int, ...]) -> tuple[Floats, Floats] | None:
        variables, weights = [self._variables[at] for at in switches], self._sample.weights
        if 2 * math.prod([len(each.states) for each in variables]) > len(weights):
            return None
        settings = self._sample.by_setting(variables)
        totals = np.array([weights[rows].sum() for rows in settings])
        if not totals.all():
            return None
        matrices = []
        for rows, total in zip(settings, totals, strict=True):
            values, shares = self._values[:, rows], weights[rows] / total
            centred = (values - (values @ shares)[:, None]) * np.sqrt(shares)
            matrices.append(centred @ centred.T)
        return totals, np.array(matrices)

    def _regressions(self, child: int, inputs: list[int], switches: set[int]) -> Floats:
        """The score with each continuous variable added to the inputs or taken away."""
        unfit = np.full(len(self._continuous), -math.inf)
        if not (moments := self._moments_by(tuple(sorted(switches)))):
            return unfit
        totals, matrices = moments
        variances, rows = matrices.diagonal(axis1=1, axis2=2), matrices[:, inputs]
        try:
            inverse = np.linalg.inv(rows[:, :, inputs])
        except np.linalg.LinAlgError:
            return unfit
        slopes, pivots = inverse @ rows, inverse.diagonal(axis1=1, axis2=2)
        is_regular = ((pivots > 0) & (pivots < 1 / _COLLINEAR)).all()
        if not is_regular or variances[:, child].min() < _COLLINEAR**2:
            return unfit
        left = variances - (slopes * rows).sum(axis=1)
        shared = matrices[:, child] - (slopes[:, :, child, None] * rows).sum(axis=1)
        own, counts = left[:, child, None], np.full(len(unfit), len(inputs) + 3)
        noises = own - shared**2 / np.maximum(left, _COLLINEAR)
        is_fit = (left > 2 * _COLLINEAR).all(axis=0)
        noises[:, inputs], counts[inputs] = own + slopes[:, :, child] ** 2 / pivots, len(inputs) + 1
        noises[:, child], counts[child] = own[:, 0], len(inputs) + 2
        is_fit[[*inputs, child]] = True
        logs = np.log(math.tau * np.maximum(noises, _COLLINEAR * variances[:, child, None]))
        scores = -(totals @ logs) / 2 - self.rows * (0.5 + self._log_scales[child])
        scores -= self._penalty * len(totals) * counts
        return np.where(is_fit & (counts <= totals.min()), scores, unfit)
