import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from likely.engine.minibuckets import partition
from likely.engine.particles import Particles
from likely.engine.proposals import bold_proposal, cautious_proposal

seeds = st.integers(0, 2**32).map(np.random.default_rng)
COUNT = 6


def spread(table, scope):
    """The table with an axis for every variable."""
    missing = [variable for variable in range(COUNT) if variable not in scope]
    return table.reshape(table.shape + (1,) * len(missing)).transpose(
        np.argsort([*scope, *missing])
    )


def random_product(rng, cap):
    sizes = rng.integers(2, 4, COUNT)
    scopes = [(variable,) for variable in range(COUNT)]
    scopes += [tuple(rng.permutation(COUNT)[: rng.integers(4)].tolist()) for _ in range(9)]
    tables = [0.2 + rng.random(sizes[list(scope)]) for scope in scopes]
    tables = [np.asarray(table * (rng.random(np.shape(table)) > 0.04)) for table in tables]
    joint = math.prod(map(spread, tables, scopes))
    buckets = partition(sizes, scopes, rng.permutation(COUNT).tolist(), cap, math.inf)
    with np.errstate(divide="ignore"):
        return buckets, np.log(np.concatenate(tables, axis=None)), joint


def product_of(proposal):
    buckets, total = proposal.buckets, math.exp(proposal.log_scale)
    variables = np.repeat(buckets.order, np.diff(buckets.first_cluster))
    scopes = np.split(buckets.members, buckets.member_starts[1:-1])[-len(variables) :]
    tables = np.split(np.exp(proposal.tables), buckets.cluster_starts[1:-1])
    for variable, rest, table in zip(variables, scopes, tables, strict=True):
        scope = [*rest, variable]
        total = total * spread(table.reshape(buckets.sizes[scope]), scope)
    return total


@given(seeds, st.sampled_from([1, 9, 30]), st.sampled_from([cautious_proposal, bold_proposal]))
def test_a_proposal_is_the_same_product_in_other_tables(rng, cap, propose):
    buckets, logs, joint = random_product(rng, cap)
    assert np.diff(buckets.cluster_starts).max() <= max(cap, 27)
    if proposal := propose(buckets, logs):
        np.testing.assert_allclose(product_of(proposal), joint, rtol=1e-9)


@given(seeds)
def test_the_cautious_scale_is_an_upper_bound_and_exact_without_a_cap(rng):
    buckets, logs, joint = random_product(rng, 9)
    assert math.exp(cautious_proposal(buckets, logs).log_scale) >= joint.sum() * (1 - 1e-9)
    buckets, logs, joint = random_product(rng, math.inf)
    assert math.exp(cautious_proposal(buckets, logs).log_scale) == pytest.approx(joint.sum())


@given(seeds)
def test_weighted_worlds_give_the_total_and_a_marginal(rng):
    buckets, logs, joint = random_product(rng, 4)
    proposal = cautious_proposal(buckets, logs)
    block = Particles(proposal, [0, 1]).draw(20_000, np.random.SeedSequence(0))
    found = np.zeros(joint.shape[:2])
    np.add.at(found, tuple(block.states), np.exp(block.log_weights) / 20_000)
    np.testing.assert_allclose(found, joint.sum(axis=(2, 3, 4, 5)), atol=0.04 * joint.sum())


def test_clusters_that_do_not_fit_are_refused():
    sizes, scopes = np.array([2, 2, 2]), [(0, 1), (0, 2), (1, 2)]
    assert partition(sizes, scopes, [0, 1, 2], 8, 14).cluster_starts.tolist() == [0, 8, 12, 14]
    assert partition(sizes, scopes, [0, 1, 2], 8, 13) is None
