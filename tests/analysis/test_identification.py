"""Each criterion is checked as its definition reads, on every subset of small graphs."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from small_networks import chain

import likely as lk

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def graph(arcs, names=()):
    arcs = [tuple(arc) for arc in (arcs.split() if isinstance(arcs, str) else arcs)]
    nodes = {}
    for name in dict.fromkeys([*names, *itertools.chain(*arcs)]):
        parents = [a for a, b in arcs if b == name]
        nodes[name] = lk.cpt(parents, np.full([2] * (len(parents) + 1), 0.5), "ny")
    return lk.Network(nodes)


@pytest.mark.parametrize(
    ("arcs", "hidden", "identifiable", "back", "front"),
    [
        ("xy", "", True, [()], None),
        ("zx zy xy", "", True, [("z",)], None),
        ("ux uy xy", "u", False, [], None),
        ("ux uy xm my", "u", True, [], ("m",)),
        ("ix ux uy xy", "u", False, [], None),
        ("ux uc vc vy xy", "uv", True, [()], None),
        ("wz zx xy uw ux vw vy", "uv", True, [], None),
        ("ax ab by xy", "", True, [("b",), ("a",)], None),
    ],
)
def test_textbook_graphs(arcs, hidden, identifiable, back, front):
    net, study = graph(arcs), ("x", "y", list(hidden))
    assert net.identifiable(*study) is identifiable
    assert (net.back_door_sets(*study), net.front_door_set(*study)) == (back, front)


def ancestors(arcs, nodes):
    more = {a for a, b in arcs if b in nodes} | set(nodes)
    return more if more == set(nodes) else ancestors(arcs, more)


def districts(nodes, links):
    found = [{node} for node in nodes]
    for link in links:
        if link <= nodes:
            joined = [each for each in found if each & link]
            found = [each for each in found if not each & link] + [set().union(*joined)]
    return found


def has_formula(y, x, nodes, arcs, links):
    """The ID algorithm of Shpitser and Pearl, without its formulas."""
    arcs = [(a, b) for a, b in arcs if {a, b} <= nodes]
    if not x:
        return True
    if (above := ancestors(arcs, y)) != nodes:
        return has_formula(y, x & above, above, arcs, links)
    if idle := nodes - x - ancestors([(a, b) for a, b in arcs if b not in x], y):
        return has_formula(y, x | idle, nodes, arcs, links)
    if len(parts := districts(nodes - x, links)) > 1:
        return all(has_formula(part, nodes - part, nodes, arcs, links) for part in parts)
    (around,) = (each for each in districts(nodes, links) if parts[0] <= each)
    return around != nodes and has_formula(y, x & around, around, arcs, links)


def projected(arcs, seen, hidden):
    def above(node):
        return ancestors([(a, b) for a, b in arcs if b in hidden or b == node], {node}) - {node}

    links = [{a, b} for a, b in itertools.combinations(seen, 2) if above(a) & above(b) & hidden]
    return [(a, b) for b in seen for a in above(b) & seen], links


@settings(max_examples=150)
@given(rngs)
def test_against_the_definitions(rng):
    names = list("abcdefgh")
    arcs = [arc for arc in itertools.combinations(names, 2) if rng.random() < 0.35]
    order = [str(name) for name in rng.permutation(names)]
    ends = sorted(order[: rng.choice([2, 2, 3])])
    cut = rng.integers(1, len(ends))
    x, y, hidden = set(ends[:cut]), set(ends[cut:]), set(order[3 : rng.integers(3, 7)])
    usable = sorted(set(names) - x - y - hidden)
    subsets = [s for size in range(len(usable) + 1) for s in itertools.combinations(usable, size)]

    def without(sources):
        return [(a, b) for a, b in arcs if a not in sources]

    def minimal(sets):
        return [s for s in sets if not any(set(other) < set(s) for other in sets)]

    net, uncaused = graph(arcs, names), graph(without(x), names)
    back = [s for s in subsets if not ancestors(arcs, s) & x and uncaused.d_separated(x, y, s)]
    assert sorted(net.back_door_sets(x, y, hidden)) == sorted(minimal(back))
    front = [
        s
        for s in subsets
        if not ancestors(without(s), y) & x
        and (
            not s or (uncaused.d_separated(x, s) and graph(without(s), names).d_separated(s, y, x))
        )
    ]
    assert net.front_door_set(x, y, hidden) in (minimal(front) or [None])
    seen = set(names) - hidden
    assert net.identifiable(x, y, hidden) == has_formula(y, x, seen, *projected(arcs, seen, hidden))


def test_the_list_is_cut_short():
    nodes = {f"a{i}": 0.5 for i in range(30)} | {f"b{i}": lk.formula(f"a{i}") for i in range(30)}
    for end, layer in ("xa", "yb"):
        nodes[end] = lk.noisy_or({f"{layer}{i}": 0.5 for i in range(30)})
    assert len(set(lk.Network(nodes).back_door_sets("x", "y", most=50))) == 50


def test_refusals():
    with pytest.raises(lk.QueryError, match="found x twice"):
        graph("xy").identifiable("x", "y", hidden="x")
    with pytest.raises(lk.QueryError, match="no variable 'q'"):
        graph("xy").back_door_sets("x", "q")


def test_a_long_chain():
    net, study = chain(3000), ("x5", "x2999", "x7")
    assert net.identifiable(*study)
    assert (net.back_door_sets(*study), len(net.front_door_set(*study))) == ([()], 1)
