"""Questions about a directed acyclic graph, given as each node's parents by position."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from likely.errors import ModelError

Adjacency = Sequence[Sequence[int]]


def children_of(parents: Adjacency) -> list[list[int]]:
    children: list[list[int]] = [[] for _ in parents]
    for node, its_parents in enumerate(parents):
        for parent in its_parents:
            children[parent].append(node)
    return children


def topological_order(parents: Adjacency, names: Sequence[str]) -> list[int]:
    """The nodes with parents first. A cycle raises a `ModelError` that spells it out."""
    children = children_of(parents)
    waiting_for = [len(its_parents) for its_parents in parents]
    order = [node for node, count in enumerate(waiting_for) if not count]
    for node in order:
        for child in children[node]:
            waiting_for[child] -= 1
            if not waiting_for[child]:
                order.append(child)
    if len(order) < len(parents):
        cycle = [names[node] for node in _cycle(parents, waiting_for)]
        raise ModelError(
            f"The network has a cycle: {' -> '.join(cycle)}. No variable may depend on itself.",
            cycle[0],
        )
    return order


def _cycle(parents: Adjacency, waiting_for: list[int]) -> list[int]:
    node = next(node for node, count in enumerate(waiting_for) if count)
    visited: dict[int, int] = {}
    while node not in visited:
        visited[node] = len(visited)
        node = next(parent for parent in parents[node] if waiting_for[parent])
    return [node, *reversed(list(visited)[visited[node] :])]


def reachable(neighbours: Adjacency, starts: Iterable[int]) -> set[int]:
    """The starts and all they lead to: ancestors through parents, descendants through children."""
    found = set(starts)
    waiting = list(found)
    while waiting:
        for neighbour in neighbours[waiting.pop()]:
            if neighbour not in found:
                found.add(neighbour)
                waiting.append(neighbour)
    return found


def d_connected(parents: Adjacency, starts: Iterable[int], observed: Iterable[int]) -> set[int]:
    """The unobserved nodes that an active path joins to one of `starts`."""
    children = children_of(parents)
    blocked = set(observed)
    waiting = [(node, True) for node in starts]
    visited = set(waiting)
    while waiting:
        node, from_child = waiting.pop()
        onward = [] if node in blocked else [(child, False) for child in children[node]]
        # A ball from a parent bounces off an observed node; one from a child passes a hidden one.
        if from_child != (node in blocked):
            onward += [(parent, True) for parent in parents[node]]
        fresh = set(onward) - visited
        visited |= fresh
        waiting += fresh
    return {node for node, _ in visited} - blocked


def markov_blanket(parents: Adjacency, node: int) -> set[int]:
    """A node's parents, its children and their other parents."""
    blanket = set(parents[node])
    for child, its_parents in enumerate(parents):
        if node in its_parents:
            blanket.update(its_parents, [child])
    return blanket - {node}
