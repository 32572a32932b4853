from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import likely as lk
from likely.views import layout
from likely.views.layout import layered

SIZE = st.tuples(st.integers(20, 200), st.integers(20, 120))


@st.composite
def graphs(draw):
    sizes = draw(st.lists(SIZE, min_size=1, max_size=14))
    order = draw(st.permutations(range(len(sizes))))
    return sizes, [arc for arc in combinations(order, 2) if draw(st.integers(0, 3)) == 0]


def outside(point, centre, size):
    """How far a point is from the edge of a box; negative within it."""
    return max(abs(p - c) - s / 2 for p, c, s in zip(point, centre, size, strict=True))


def check(drawn, sizes, arcs):
    for a, b in combinations(range(len(sizes)), 2):
        both = (sizes[a][0] + sizes[b][0], sizes[a][1] + sizes[b][1])
        assert outside(drawn.centres[a], drawn.centres[b], both) > 0
    for centre, size in zip(drawn.centres, sizes, strict=True):
        assert all(
            s / 2 <= c <= d - s / 2 for c, s, d in zip(centre, size, drawn.size, strict=True)
        )
    for (parent, child), curve in zip(arcs, drawn.arcs, strict=True):
        assert len(curve) % 3 == 1
        assert abs(outside(curve[0], drawn.centres[parent], sizes[parent])) < 3
        assert abs(outside(curve[-1], drawn.centres[child], sizes[child])) < 3


@pytest.mark.parametrize("steps", [layout.MAX_ROUTED_STEPS, -1], ids=["routed", "rows"])
@settings(max_examples=40, deadline=None, derandomize=True)
@given(graphs())
def test_boxes_stay_apart_and_arcs_run_down_between_them(steps, graph):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(layout, "MAX_ROUTED_STEPS", steps)
        drawn = layered(*graph)
    check(drawn, *graph)
    assert all(drawn.centres[a][1] < drawn.centres[b][1] for a, b in graph[1])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(graphs(), st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=14))
def test_no_saved_positions_make_boxes_overlap(graph, positions):
    check(layered(*graph, positions[: len(graph[0])]), *graph)


def test_saved_positions_are_kept_where_they_fit():
    (parent, child) = layered([(100, 40)] * 2, [(0, 1)], [(50, 7), (20, 7)]).centres
    assert parent[0] > child[0]
    assert parent[1] == child[1]


@pytest.mark.parametrize("arcs", [[], [(0, leaf) for leaf in range(1, 100)]], ids=["dust", "star"])
def test_a_ribbon_is_folded(arcs):
    sizes = [(130, 55)] * 100
    drawn = layered(sizes, arcs)
    check(drawn, sizes, arcs)
    assert drawn.size[0] < 10 * drawn.size[1]


def test_too_many_nodes_are_refused():
    with pytest.raises(lk.TooLarge, match="at most 5,000 nodes"):
        layered([(9, 9)] * 5001, [])
