"""Draw weighted worlds from a proposal, a variable at a time over a block of them.

Only a split bucket changes the weights. When they grow uneven the block is resampled, so that the
variance adds up along the way instead of multiplying. Worlds that descend from the same first draw
form a family, and it is families that count as independent (Chan and Lai).
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from likely.arrays import Array, Floats, Ints
from likely.engine.minibuckets import Buckets
from likely.engine.proposals import Proposal, message_of
from likely.jit import Kernel, inner

_EVEN_ENOUGH = 0.5  # The share of a block that must still count, or it is resampled.
_NEVER = -math.inf


class Block(NamedTuple):
    """The mean of the weights estimates the total of the product of the tables."""

    log_weights: Floats
    families: Ints
    states: Array  # A row for each variable that was asked for.
    shortfall: float  # The most that one step's mean weight fell below its bound, as a logarithm.


class Particles:
    """Variables on which neither a weight nor a `wanted` one depends are summed, not drawn.

    It takes over the proposal's tables.
    """

    def __init__(self, proposal: Proposal, wanted: Sequence[int]) -> None:
        buckets = self._buckets = proposal.buckets
        self._tables, self._log_scale = proposal.tables, proposal.log_scale
        self._wanted, self._bounded = list(wanted), proposal.bounded
        self._last_use = np.full(len(buckets.sizes), len(buckets.order))
        self._last_use[self._wanted] = -1
        _prepare.sized(len(self._tables))(buckets, self._tables, self._last_use)
        drawn = self._last_use < len(buckets.order)
        self._rows = drawn.cumsum() - 1
        self.drawn = int(drawn.sum())

    def draw(self, count: int, seed: np.random.SeedSequence) -> Block:
        worlds = np.zeros((self.drawn, count), np.uint32)
        weights, families = np.ones(count), np.arange(count)
        log_scale, shortfall = _draw.sized(10 * count * (self.drawn + 1))(
            self._buckets,
            self._tables,
            self._last_use,
            self._rows,
            np.random.Generator(np.random.SFC64(seed)),
            worlds,
            weights,
            families,
        )
        with np.errstate(divide="ignore"):
            logs = np.log(weights) + (log_scale + self._log_scale)
        return Block(
            logs, families, worlds[self._rows[self._wanted]], shortfall if self._bounded else 0.0
        )


@Kernel
def _prepare(buckets: Buckets, tables: Floats, last_use: Ints) -> None:
    """Find the last step that reads each variable, and make whole buckets' rows cumulative."""
    for step in range(len(buckets.order)):
        variable = buckets.order[step]
        first, last = buckets.first_cluster[step], buckets.first_cluster[step + 1]
        if last - first == 1:
            if last_use[variable] > step:
                continue
            size = buckets.sizes[variable]
            for row in range(buckets.cluster_starts[first], buckets.cluster_starts[last], size):
                total = 0.0
                for at in range(row, row + size):
                    total += math.exp(tables[at])
                    tables[at] = total
        starts = buckets.member_starts
        for at in range(starts[message_of(buckets, first)], starts[message_of(buckets, last)]):
            last_use[buckets.members[at]] = min(last_use[buckets.members[at]], step)


@inner
def _find_rows(
    buckets: Buckets, cluster: int, size: int, rows: Ints, worlds: Array, places: Array
) -> None:
    """Where each world's row begins in a cluster's table."""
    for i in range(len(places)):
        places[i] = 0
    message, stride = message_of(buckets, cluster), size
    for at in range(buckets.member_starts[message + 1] - 1, buckets.member_starts[message] - 1, -1):
        states, step = worlds[rows[buckets.members[at]]], np.uint32(stride)
        for i in range(len(places)):
            places[i] += states[i] * step
        stride *= buckets.sizes[buckets.members[at]]


@inner
def _reweigh(scores: Floats, size: int, weights: Floats, tops: Floats) -> float:
    """Make each row of logarithms cumulative, and multiply its world's weight by its sum.

    Returns the logarithm of the scale that is taken out of the weights.
    """
    highest = _NEVER
    for i in range(len(weights)):
        top, total = _NEVER, 0.0
        for at in range(i * size, (i + 1) * size):
            top = max(top, scores[at])
        for at in range(i * size, (i + 1) * size):
            if scores[at] > _NEVER:
                total += 1.0 if scores[at] == top else math.exp(scores[at] - top)
            scores[at] = total
        weights[i] *= total
        tops[i] = top if weights[i] else _NEVER
        highest = max(highest, tops[i])
    if highest == _NEVER:
        return _NEVER
    total = 0.0
    for i in range(len(weights)):
        weights[i] *= math.exp(tops[i] - highest)
        total += weights[i]
    for i in range(len(weights)):
        weights[i] = weights[i] / total * len(weights)
    return highest + math.log(total / len(weights))


@inner
def _resample(weights: Floats, offset: float, parents: Ints) -> bool:
    """If weights of mean 1 are uneven, choose each world's parent systematically."""
    squares, last = 0.0, 0
    for i in range(len(weights)):
        squares += weights[i] * weights[i]
        last = i if weights[i] else last
    if squares * _EVEN_ENOUGH <= len(weights):
        return False
    parent, reached = 0, weights[0]
    for i in range(len(weights)):
        while reached <= i + offset and parent < last:
            parent += 1
            reached += weights[parent]
        parents[i] = parent
    for i in range(len(weights)):
        weights[i] = 1.0
    return True


@inner
def _inherit(column: Array, parents: Ints, spare: Ints) -> None:
    for i in range(len(parents)):
        spare[i] = column[parents[i]]
    for i in range(len(parents)):
        column[i] = spare[i]


@Kernel
def _draw(
    buckets: Buckets,
    tables: Floats,
    last_use: Ints,
    rows: Ints,
    generator: np.random.Generator,
    worlds: Array,
    weights: Floats,
    families: Ints,
) -> tuple[float, float]:
    count, log_scale, shortfall = len(weights), 0.0, 0.0
    places, tops, scores = np.zeros(count, np.uint32), np.zeros(count), np.zeros(count)
    parents, spare = np.zeros(count, np.int64), np.zeros(count, np.int64)
    for step in range(len(buckets.order) - 1, -1, -1):
        variable = buckets.order[step]
        size, is_drawn = buckets.sizes[variable], last_use[variable] < step
        first, last = buckets.first_cluster[step], buckets.first_cluster[step + 1]
        cumulative = tables[buckets.cluster_starts[first] :]
        if last - first > 1:
            if len(scores) < count * size:
                scores = np.zeros(count * size)
            for at in range(count * size):
                scores[at] = 0.0
            for cluster in range(first, last):
                _find_rows(buckets, cluster, size, rows, worlds, places)
                for state in range(size):
                    column = tables[buckets.cluster_starts[cluster] + state :]
                    for i in range(count):
                        scores[i * size + state] += column[places[i]]
            log_mean = _reweigh(scores, size, weights, tops)
            log_scale, shortfall = log_scale + log_mean, max(shortfall, -log_mean)
            if log_mean == _NEVER:
                break
            resampled = _resample(weights, generator.random(), parents)
            if resampled:
                _inherit(families, parents, spare)
                for later in buckets.order[step + 1 :]:
                    if last_use[later] < step:
                        _inherit(worlds[rows[later]], parents, spare)
            cumulative = scores
            for i in range(count):
                places[i] = (parents[i] if resampled else i) * size
        elif is_drawn:
            _find_rows(buckets, first, size, rows, worlds, places)
        if is_drawn:
            states = worlds[rows[variable]]
            for i in range(count):
                row = np.int64(places[i])
                point, state = generator.random() * cumulative[row + size - 1], 0
                for at in range(row, row + size - 1):
                    state += cumulative[at] <= point
                states[i] = state
    return log_scale, shortfall
