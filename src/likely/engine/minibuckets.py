"""Elimination with a cap on the tables: a bucket that would be too large is split into clusters."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from likely.arrays import Ints, starts_of

_OPEN_CLUSTERS = 12  # A function tries this many, so that a hub's bucket takes linear time.


class Buckets(NamedTuple):
    """Step s eliminates `order[s]` from the clusters `first_cluster[s]:first_cluster[s + 1]`.

    The functions are the given tables and then each cluster's message. A cluster's table is over
    its message's variables and then the eliminated one. Each `*_starts` delimits the next array.
    """

    sizes: Ints
    order: Ints
    first_cluster: Ints
    member_starts: Ints
    members: Ints  # The variables of each function.
    input_starts: Ints
    inputs: Ints  # The functions that each cluster multiplies.
    function_starts: Ints  # Where each function's entries lie.
    cluster_starts: Ints  # Where each cluster's entries lie.


def splits_of(buckets: Buckets) -> int:
    return int(buckets.first_cluster[-1]) - len(buckets.order)


def partition(
    sizes: Ints, scopes: Sequence[tuple[int, ...]], order: Sequence[int], cap: float, room: float
) -> Buckets | None:
    """Clusters of at most `cap` entries, or None if together they take more than `room`.

    A given table that is past the cap gets a cluster of its own size.
    """
    size_of = sizes.tolist()
    step_of = {variable: step for step, variable in enumerate(order)}.__getitem__
    functions = list(scopes)
    entries = [math.prod([size_of[v] for v in scope]) for scope in scopes]
    waiting: list[list[int]] = [[] for _ in order]
    for function, scope in enumerate(scopes):
        if scope:
            waiting[min(map(step_of, scope))].append(function)
    clusters: list[_Cluster] = []
    counts = []
    for variable, bucket in zip(order, waiting, strict=True):
        bucket.sort(key=entries.__getitem__, reverse=True)
        packed = _packed(bucket, functions, size_of, cap)
        counts.append(len(packed))
        for cluster in packed:
            scope = tuple(sorted(cluster.variables - {variable}, key=step_of, reverse=True))
            if scope:
                waiting[step_of(scope[-1])].append(len(functions))
            functions.append(scope)
            entries.append(cluster.entries // size_of[variable])
            room -= cluster.entries
        if room < 0:
            return None
        clusters += packed
    return Buckets(
        sizes,
        np.array(order, np.int64),
        starts_of(counts),
        *_end_to_end(functions),
        *_end_to_end([cluster.inputs for cluster in clusters]),
        starts_of(entries),
        starts_of([cluster.entries for cluster in clusters]),
    )


class _Cluster:
    __slots__ = ("entries", "inputs", "variables")

    def __init__(self) -> None:
        self.variables: set[int] = set()
        self.inputs: list[int] = []
        self.entries = 1


def _packed(
    bucket: list[int], scopes: list[tuple[int, ...]], sizes: list[int], cap: float
) -> list[_Cluster]:
    """Each function joins the cluster that it enlarges least."""
    clusters: list[_Cluster] = []
    for function in bucket:
        scope, best, least = scopes[function], None, 0
        for cluster in clusters[-_OPEN_CLUSTERS:]:
            growth = math.prod([sizes[v] for v in scope if v not in cluster.variables])
            if (growth == 1 or cluster.entries * growth <= cap) and (not best or growth < least):
                best, least = cluster, growth
        if best is None:
            best, least = _Cluster(), math.prod([sizes[v] for v in scope])
            clusters.append(best)
        best.variables.update(scope)
        best.inputs.append(function)
        best.entries *= least
    return clusters


def _end_to_end(lists: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    return starts_of(list(map(len, lists))), np.fromiter(chain.from_iterable(lists), np.int64)
