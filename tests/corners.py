"""Random models with ranges, and their bounds by trying every choice of corners."""

from itertools import product

import numpy as np

import likely as lk


def corners_of(lower, upper):
    """At a corner, all states but one are at an end of their ranges."""
    found = {}
    for free in range(len(lower)):
        for ends in product(*zip(lower, upper, strict=True)):
            point = np.array(ends)
            point[free] = 0
            point[free] = round(1 - point.sum(), 12)
            if lower[free] - 1e-12 <= point[free] <= upper[free] + 1e-12:
                found[tuple(point.round(12))] = point
    return list(found.values())


def random_row(random, states, *, ranged):
    """Ends in twentieths, so that zeros and ties are common."""
    centre = random.multinomial(20, random.dirichlet(np.full(states, 0.8)))
    below, above = random.integers(0, 5, (2, states)) * ranged
    return (centre - below).clip(0) / 20, (centre + above).clip(0, 20) / 20


def written(lower, upper):
    return [lk.between(*ends) for ends in zip(lower, upper, strict=True)]


def random_network(seed, most=3000):
    """A network over v0, v1, ... with states 0, 1, ..., and the joint at each choice of corners."""
    random = np.random.default_rng(seed)
    sizes = random.choice([2, 2, 2, 3, 3, 4, 5], random.integers(3, 6)).tolist()
    nodes, joints, axes = {}, np.ones((1, *sizes)), np.indices(sizes)
    for child, states in enumerate(sizes):
        parents = sorted(random.permutation(child)[: random.integers(1, 3)].tolist())
        rows = {}
        for setting in np.ndindex(*[sizes[parent] for parent in parents]):
            ends = random_row(random, states, ranged=random.random() < 0.5)
            if len(joints) * len(corners_of(*ends)) > most:
                ends = random_row(random, states, ranged=False)
            rows[setting] = written(*ends)
            applies = (setting == axes[parents].T).all(axis=-1).T
            factors = [np.where(applies, corner[axes[child]], 1) for corner in corners_of(*ends)]
            joints = np.concatenate([joints * factor for factor in factors])
        nodes[f"v{child}"] = lk.cpt([f"v{p}" for p in parents], rows, range(states))
    return lk.Network(nodes), joints


def enumerated(joints, event, weights):
    """None if every joint rules the evidence out."""
    weighted = (joints * weights).reshape(len(joints), -1)
    totals = weighted.sum(axis=1)
    shares = (weighted @ event.ravel())[totals > 0] / totals[totals > 0]
    return (shares.min(), shares.max()) if len(shares) else None
