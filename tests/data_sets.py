"""Tables to learn from, and slow, obvious twins of what learning computes."""

import itertools
import math
from collections import Counter, defaultdict

import numpy as np
import polars as pl

import likely as lk


def table(names, *rows):
    """Each row is a word with a letter for each column, and - for a blank."""
    cells = [[None if cell == "-" else cell for cell in row] for row in rows]
    return pl.DataFrame(cells, dict.fromkeys(names, pl.String), orient="row")


def worlds(net):
    """Each world of a small network, with its probability."""
    chances = net.joint().dist(*net.variables).to_numpy().ravel().tolist()
    settings = itertools.product(*map(net.states, net.variables))
    pairs = zip(settings, chances, strict=True)
    return [(dict(zip(net.variables, world, strict=True)), p) for world, p in pairs]


def in_proportion(net, rows):
    return pl.DataFrame([world for world, p in worlds(net) for _ in range(round(p * rows))])


def random_network(seed, size, most_states=3):
    rng, nodes, sizes = np.random.default_rng(seed), {}, {}
    for name in (f"v{number}" for number in rng.permutation(size)):
        parents = [str(parent) for parent in rng.permutation(list(sizes))[: rng.integers(3)]]
        sizes[name] = rng.integers(2, most_states + 1)
        rows = rng.dirichlet([0.7] * sizes[name], [sizes[parent] for parent in parents])
        nodes[name] = lk.cpt(parents, rows, "abcdefghijkl"[: sizes[name]])
    return lk.Network(nodes)


def with_blanks(frame, share, seed=0):
    rng = np.random.default_rng(seed)
    return pl.DataFrame(
        column.clone().scatter(np.flatnonzero(rng.random(len(column)) < share), None)
        for column in frame
    )


def parents_of(net):
    return {name: net.parents(name) for name in net.variables}


def gap(first, second):
    """The largest difference between the tables of two networks with one graph."""
    assert parents_of(first) == parents_of(second)
    assert all(first.states(name) == second.states(name) for name in first.variables)
    return max(
        np.abs(first.table(name).to_numpy() - second.table(name).to_numpy()).max()
        for name in first.variables
    )


def log_likelihood(net, frame):
    seen = ({k: v for k, v in row.items() if v is not None} for row in frame.iter_rows(named=True))
    return sum(net.log_partition(row) for row in seen)


def family_score(rows, weights, sizes, child, parents, kind="bic", imaginary=1.0):
    """`rows` are tuples or dicts that `child` and `parents` index."""
    groups = defaultdict(Counter)
    for row, weight in zip(rows, weights, strict=True):
        groups[tuple(row[parent] for parent in parents)][row[child]] += weight
    settings, states = math.prod(sizes[parent] for parent in parents), sizes[child]
    if kind == "bic":
        fit = sum(n * math.log(n / c.total()) for c in groups.values() for n in c.values())
        return fit - max(math.log(sum(weights)), 0) / 2 * settings * (states - 1)
    a, b = imaginary / settings, imaginary / settings / states
    cells = sum(math.lgamma(b + n) - math.lgamma(b) for c in groups.values() for n in c.values())
    return cells + sum(math.lgamma(a) - math.lgamma(a + c.total()) for c in groups.values())
