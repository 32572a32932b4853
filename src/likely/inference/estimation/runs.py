"""Choose a proposal for a product by short trials, and draw from it."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from likely.arrays import Array, starts_of
from likely.engine.minibuckets import splits_of
from likely.engine.particles import Block, Particles
from likely.engine.proposals import Proposal, bold_proposal, cautious_proposal
from likely.inference.estimation.products import Product
from likely.inference.estimation.weights import Weights
from likely.progress import Progress
from likely.resources import current_limits
from likely.threads import in_parallel

# Effective shares of a trial, past which no other order is tried, and no bold proposal.
_AMPLE, _ADEQUATE = 0.3, 0.1
_LOOSEST_SPLIT = 0.3  # Past this slack in the bound for each split, a bold proposal misses modes.
_SMALLEST_BLOCK, _LARGEST_BLOCK, _BLOCK_STATES = 512, 4096, 2**24
# Without a number of samples, go on until enough are effective or the effort is spent.
_FIRST_SAMPLES, _MOST_SAMPLES, _MOST_STATES, _ENOUGH = 2**14, 2**20, 2**29, 4000

Digest = Callable[[Array], Array]


class Effort(NamedTuple):
    """Each block has a generator of its own from `seeds`, so threads do not change the result."""

    samples: int | None
    max_entries: int | None
    seeds: np.random.SeedSequence


class Run(NamedTuple):
    """`exact` means that the mean of the weights is the product's total, with no error."""

    weights: Weights
    digests: Array  # A column for each sample.
    exact: bool
    doubt: str | None

    @property
    def is_ruled_out(self) -> bool:
        return self.exact and not self.weights.effective


def run(
    product: Product, effort: Effort, wanted: Sequence[int] = (), digest: Digest | None = None
) -> Run:
    """Weighted samples, of which each keeps the `digest` of the `wanted` variables' states."""
    trials: list[Weights] = []
    best: tuple[Weights, Particles] | None = None
    for proposal in _proposals(product, effort.max_entries, trials):
        particles = Particles(proposal, wanted)
        if proposal.log_scale == -math.inf or not splits_of(proposal.buckets):
            if digest and proposal.log_scale > -math.inf:
                return _drawn(particles, effort, digest, [])._replace(exact=True)
            total = Weights(np.array([proposal.log_scale]), np.zeros(1, np.int64))
            return Run(total, np.empty((0, 1)), True, None)
        count = max(_block_size(particles, effort.samples or _FIRST_SAMPLES) // 2, 1)
        blocks = _blocks(particles, 2 * count, count, effort, _nothing)
        trials.append(trial := _weights_of(blocks))
        if best is None or _is_better(trial, best[0]):
            best = trial, particles
    assert best is not None
    return _drawn(best[1], effort, digest or _nothing, trials)


def _nothing(states: Array) -> Array:
    return np.empty((0, states.shape[1]))


def _proposals(product: Product, cap: int | None, trials: list[Weights]) -> Iterator[Proposal]:
    """Candidates, the safest first, until the `trials` so far are good enough."""

    def reached(share: float) -> bool:
        return any(trial.efficiency >= share for trial in trials)

    if product.is_prior and (
        forward := bold_proposal(product.buckets(product.sweeping_order(), 1), product.logs)
    ):
        yield forward  # With nothing observed this is forward sampling, and all weights are equal.
        return
    bounds = []
    for order in (product.greedy_order, product.sweeping_order()):
        cautious = cautious_proposal(product.buckets(order, cap), product.logs)
        bounds.append((cautious.buckets, cautious.log_scale))
        yield cautious
        if reached(_AMPLE):
            return
    for buckets, bound in reversed(bounds):
        found = max(trial.log_mean for trial in trials)
        cuts_strong_links = _LOOSEST_SPLIT * splits_of(buckets) < bound - found < math.inf
        if reached(_ADEQUATE) or cuts_strong_links:
            continue
        if bold := bold_proposal(buckets, product.logs):
            yield bold


def _is_better(trial: Weights, best: Weights) -> bool:
    more_even = trial.efficiency > best.efficiency
    return best.falls_short_of(trial) or (more_even and not trial.falls_short_of(best))


def _drawn(particles: Particles, effort: Effort, digest: Digest, trials: list[Weights]) -> Run:
    count = effort.samples or _FIRST_SAMPLES
    most = effort.samples or min(_MOST_SAMPLES, _MOST_STATES // (particles.drawn + 1))
    size = _block_size(particles, count)
    blocks: list[Block] = []
    while True:
        blocks += _blocks(particles, count, size, effort, digest)
        weights = _weights_of(blocks)
        doubt = weights.doubt
        if not doubt and any(map(weights.falls_short_of, trials)):
            doubt = "different proposals disagree, so the samples miss part of the distribution"
        count = min(weights.count, most - weights.count)
        if count < size or (weights.effective >= _ENOUGH and not doubt):
            return Run(weights, np.hstack([block.states for block in blocks]), False, doubt)


def _block_size(particles: Particles, samples: int) -> int:
    """Large blocks resample better, and several keep the threads busy."""
    memory = current_limits().memory
    states = min(_BLOCK_STATES, memory // 32) if memory else _BLOCK_STATES
    largest = min(states // (particles.drawn + 1), _LARGEST_BLOCK)
    return min(max(min(math.ceil(samples / 4), largest), _SMALLEST_BLOCK), samples)


def _blocks(
    particles: Particles, count: int, size: int, effort: Effort, digest: Digest
) -> list[Block]:
    parts = math.ceil(count / size)
    sizes = [(count + part) // parts for part in range(parts)]
    counting = threading.Lock()
    with Progress("Sampling", count) as progress:

        def block(part: tuple[int, np.random.SeedSequence]) -> Block:
            drawn = particles.draw(*part)
            with counting:
                progress.advance(part[0])
            return drawn._replace(states=digest(drawn.states))

        return in_parallel(block, list(zip(sizes, effort.seeds.spawn(parts), strict=True)))


def _weights_of(blocks: Sequence[Block]) -> Weights:
    starts = starts_of([len(block.families) for block in blocks])
    return Weights(
        np.concatenate([block.log_weights for block in blocks]),
        np.concatenate([block.families + at for block, at in zip(blocks, starts, strict=False)]),
        min(block.shortfall for block in blocks),
    )
