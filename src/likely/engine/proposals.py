"""Pass messages between mini-buckets, to get a distribution that is near the true one.

The clusters of a split bucket are made to agree on their variable. Each sums it out with a weight:
weights of 1 give belief propagation on the join graph, which is usually closer, and weights that
add up to 1 give Liu and Ihler's weighted mini-buckets, which are never overconfident.

Everything is a logarithm, and minus infinity always means impossible.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from likely.arrays import Floats, Ints, starts_of
from likely.engine.minibuckets import Buckets, splits_of
from likely.jit import Kernel, inner
from likely.progress import Progress

_CAUTIOUS_ROUNDS, _BOLD_ROUNDS = 6, 12
_SETTLED, _SAME_BELIEF = 0.02, 0.2
_DEFIANCE = 2.0  # A contrary start is this much stronger than the beliefs that it opposes.
_WEIGHT_STEP, _EVEN_SHARE = 1.0, 0.05
_FAINT = 1e-150  # Beliefs stay above this, so that the product of two is not zero.
_NEVER = -math.inf


class Proposal(NamedTuple):
    """The product of the given tables is `log_scale` times the product of the clusters' `tables`.

    The table of a bucket that is not split is the distribution of its variable given later ones.
    If it is `bounded`, no bucket's tables sum to more than 1, so the scale bounds the total.
    """

    buckets: Buckets
    tables: Floats
    log_scale: float
    bounded: bool


def cautious_proposal(buckets: Buckets, logs: Floats) -> Proposal:
    """Weighted mini-buckets. `logs` holds the entries of the given tables, end to end."""
    return _Messages(buckets, logs, cautious=True).passed(_CAUTIOUS_ROUNDS)


def bold_proposal(buckets: Buckets, logs: Floats) -> Proposal | None:
    """Belief propagation, or None if it settles elsewhere when started from the opposite beliefs.

    It would then follow one mode and miss another, and nothing in the weights would show that.
    """
    messages = _Messages(buckets, logs, cautious=False)
    proposal = messages.passed(_BOLD_ROUNDS)
    if proposal.log_scale == _NEVER:
        return proposal
    beliefs = messages.beliefs()
    messages.contradict()
    proposal = messages.passed(_BOLD_ROUNDS)
    return proposal if np.abs(messages.beliefs() - beliefs).max(initial=0) < _SAME_BELIEF else None


class _Messages:
    def __init__(self, buckets: Buckets, logs: Floats, *, cautious: bool) -> None:
        self._buckets, self._cautious = buckets, cautious
        self._counts = counts = np.diff(buckets.first_cluster)
        self._weights = np.repeat(1 / counts if cautious else np.ones(len(counts)), counts)
        self._values = np.zeros(buckets.function_starts[-1])
        self._values[: len(logs)] = logs
        self._returned = np.zeros(len(self._values))
        self._tables = np.empty(buckets.cluster_starts[-1])
        shift_starts = starts_of(np.repeat(buckets.sizes[buckets.order], counts))
        self._agreed = np.zeros(shift_starts[-1])
        self._arrays = (
            self._weights,
            self._values,
            self._returned,
            self._tables,
            shift_starts,
            np.zeros(shift_starts[-1]),
            np.empty(np.diff(buckets.cluster_starts).max(initial=0), np.int64),
        )

    def beliefs(self) -> Floats:
        """For the variable of each split bucket, each state's belief as a share of the highest."""
        return np.exp(self._agreed)

    def passed(self, most_rounds: int) -> Proposal:
        """The proposal once the beliefs have settled, or after this many rounds."""
        buckets = self._buckets
        constants = buckets.function_starts[:-1][np.diff(buckets.member_starts) == 0]
        rounds = most_rounds if splits_of(buckets) else 1
        work = rounds * (5 * len(self._tables) + 20 * len(buckets.inputs))
        with Progress("Preparing", rounds) as progress:
            for done in range(rounds):
                if done:
                    self._reweigh(_backward.sized(work)(buckets, *self._arrays))
                before = self.beliefs()
                _forward.sized(work)(buckets, *self._arrays, self._agreed)
                log_scale = math.fsum(self._values[constants].tolist())
                settled = done > 1 and np.abs(self.beliefs() - before).max(initial=0) < _SETTLED
                if settled or log_scale == _NEVER:
                    break
                progress.advance()
        return Proposal(buckets, self._tables, log_scale, self._cautious)

    def _reweigh(self, entropies: Floats) -> None:
        """Tighten the bound: move weight to the clusters that are surest of their variable."""
        if self._cautious:
            firsts = self._buckets.first_cluster[:-1]
            weights = self._weights * np.exp(-_WEIGHT_STEP * entropies)
            weights /= np.repeat(np.add.reduceat(weights, firsts), self._counts)
            even = np.repeat(1 / self._counts, self._counts)
            self._weights[:] = weights + _EVEN_SHARE * (even - weights)

    def contradict(self) -> None:
        """Make what each cluster hears from the others favour what it told against."""
        np.multiply(self._returned, -_DEFIANCE, self._returned, where=self._returned > _NEVER)


@inner
def message_of(buckets: Buckets, cluster: int) -> int:
    """The number of a cluster's message among the functions."""
    return len(buckets.function_starts) - len(buckets.cluster_starts) + cluster


@inner
def _locate(buckets: Buckets, cluster: int, variable: int, function: int, places: Ints) -> None:
    """For each entry of a cluster's table, find the matching entry of one of its inputs."""
    sizes, starts, members = buckets.sizes, buckets.member_starts, buckets.members
    message = message_of(buckets, cluster)
    places[0], filled = buckets.function_starts[function], 1
    for at in range(starts[message + 1], starts[message] - 1, -1):
        axis = variable if at == starts[message + 1] else members[at]
        stride = 0
        for own in range(starts[function], starts[function + 1]):
            stride = 1 if members[own] == axis else stride * sizes[members[own]]
        for state in range(1, sizes[axis]):
            copy = places[state * filled :]
            for i in range(filled):
                copy[i] = places[i] + state * stride
        filled *= sizes[axis]


@inner
def _power_sum(
    first: Floats, at: int, stride: int, second: Floats, count: int, weight: float
) -> float:
    """The weighted sum of `first[at + i * stride]` times `second[i]`, all as logarithms."""
    top, total = _NEVER, 0.0
    for i in range(count):
        top = max(top, first[at + i * stride] + second[i])
    for i in range(count):
        term = first[at + i * stride] + second[i]
        if term > top - 40:
            total += 1.0 if term == top else math.exp((term - top) / weight)
    return top + weight * math.log(total) if total else _NEVER


@inner
def _agree(shifts: Floats, weights: Floats, size: int, joint: Floats) -> None:
    """Turn each cluster's own view of a variable into the shift that gives all the same view."""
    top, total = _NEVER, 0.0
    for weight in weights:
        total += weight
    for state in range(size):
        joint[state] = 0.0
        for cluster in range(len(weights)):
            joint[state] += shifts[cluster * size + state]
        top = max(top, joint[state])
    for state in range(size):
        shared = joint[state] = joint[state] - top if top > _NEVER else _NEVER
        for cluster in range(len(weights)):
            at = cluster * size + state
            share = weights[cluster] * (shared + top / total)
            shifts[at] = share - shifts[at] if shared > _NEVER else _NEVER


@Kernel
def _forward(
    buckets: Buckets,
    weights: Floats,
    values: Floats,
    returned: Floats,
    tables: Floats,
    shift_starts: Ints,
    shifts: Floats,
    places: Ints,
    agreed: Floats,
) -> None:
    """Compute the messages in `values`, and each cluster's product divided by its message."""
    for step in range(len(buckets.order)):
        variable = buckets.order[step]
        size = buckets.sizes[variable]
        first, last = buckets.first_cluster[step], buckets.first_cluster[step + 1]
        for cluster in range(first, last):
            table = tables[buckets.cluster_starts[cluster] : buckets.cluster_starts[cluster + 1]]
            for i in range(len(table)):
                table[i] = 0.0
            for at in range(buckets.input_starts[cluster], buckets.input_starts[cluster + 1]):
                _locate(buckets, cluster, variable, buckets.inputs[at], places)
                for i in range(len(table)):
                    table[i] += values[places[i]]
            if last - first > 1:
                rest = returned[buckets.function_starts[message_of(buckets, cluster)] :]
                for state in range(size):
                    view = _power_sum(
                        table, state, size, rest, len(table) // size, weights[cluster]
                    )
                    shifts[shift_starts[cluster] + state] = view
        if last - first > 1:
            at = shift_starts[first]
            _agree(shifts[at:], weights[first:last], size, agreed[at:])
        for cluster in range(first, last):
            table = tables[buckets.cluster_starts[cluster] : buckets.cluster_starts[cluster + 1]]
            message = values[buckets.function_starts[message_of(buckets, cluster)] :]
            shift, weight = shifts[shift_starts[cluster] :], weights[cluster]
            for row in range(len(table) // size):
                total = message[row] = _power_sum(table, row * size, 1, shift, size, weight)
                for state in range(size):
                    at = row * size + state
                    table[at] = table[at] - total if min(total, shift[state]) > _NEVER else _NEVER


@Kernel
def _backward(
    buckets: Buckets,
    weights: Floats,
    values: Floats,
    returned: Floats,
    tables: Floats,
    shift_starts: Ints,
    shifts: Floats,
    places: Ints,
) -> Floats:
    """Compute in `returned` what the rest of the model says about each message's variables.

    Until its cluster is reached, a message's place there holds a plain marginal instead. Returns
    the entropy of each cluster's variable, given its others.
    """
    beliefs, starts = np.zeros(len(places)), buckets.function_starts
    entropies = np.zeros(len(weights))
    for i in range(len(returned)):
        returned[i] = 0.0
    for step in range(len(buckets.order) - 1, -1, -1):
        variable = buckets.order[step]
        size = buckets.sizes[variable]
        for cluster in range(buckets.first_cluster[step], buckets.first_cluster[step + 1]):
            table = tables[buckets.cluster_starts[cluster] : buckets.cluster_starts[cluster + 1]]
            shift, weight = shifts[shift_starts[cluster] :], weights[cluster]
            start = starts[message_of(buckets, cluster)]
            for row in range(len(table) // size):
                chance = returned[start + row] if len(table) > size else 1.0
                for state in range(size):
                    log = (table[row * size + state] + shift[state]) / weight
                    belief = chance * max(math.exp(log), _FAINT) if log > _NEVER else 0.0
                    beliefs[row * size + state] = max(belief, _FAINT) if belief else 0.0
                    entropies[cluster] -= belief * log if belief else 0.0
                back = weight * math.log(chance) - values[start + row] if chance else _NEVER
                returned[start + row] = back
            for at in range(buckets.input_starts[cluster], buckets.input_starts[cluster + 1]):
                if buckets.inputs[at] >= message_of(buckets, 0):
                    _locate(buckets, cluster, variable, buckets.inputs[at], places)
                    for i in range(len(table)):
                        returned[places[i]] += beliefs[i]
    return entropies
