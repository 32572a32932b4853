"""The twin of the twin network: link each table's rows in two extreme ways, and list worlds."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import network_of, random_evidence, random_formula, random_parts
from pytest import approx  # noqa: PT013
from small_networks import diamond

import likely as lk

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def coins(y):
    return lk.Network({"x": 0.5, "u": 0.5, "v": 0.5, "y": lk.formula(y)})


def test_linked_causes():
    assert coins("count(x, u, v) >= 2").counterfactual("y", {"x": False}, "x, y") == approx(1 / 3)
    assert coins("u xor v").counterfactual("y | x, y", "not x") == approx(1)
    assert coins("count(x, u, v) >= 2").given("x, y").counterfactual("y", "not x") == approx(1 / 3)


def test_a_soft_act():
    net = coins("count(x, u, v) >= 2")
    assert net.counterfactual("y", {"x": {True: 0.5, False: 0.5}}, "x, y") == approx(2 / 3)


def test_where_tables_do_not_fix_it_there_is_no_number():
    noisy = lk.Network({"u": 0.5, "x": 0.5, "y": lk.noisy_or({"u": 0.5, "x": 0.5}, leak=0.1)})
    for net, asked, action, name in (
        (diamond(), "d | b, d", "not b", "d"),
        (noisy, "y | x, y", "not x", "y"),
    ):
        with pytest.raises(lk.QueryError, match=f"do not fix this counterfactual. {name} is"):
            net.counterfactual(asked, action)


def test_where_they_do_chance_is_no_obstacle():
    net = diamond()
    assert net.counterfactual("d | b, d", "b") == approx(1)
    assert net.counterfactual("d | not b, c", "b") == approx(0.9)
    assert net.counterfactual("a | d", "b") == approx(net.p("a | d"))


def test_an_act_after_the_bar_could_be_in_either_world():
    with pytest.raises(lk.QueryError, match="real world"):
        diamond().counterfactual("d | do(b)", "c")


def pairs(row, other, same, shared_draw):
    """The joint of a variable's real and imagined states."""
    if same:
        return np.diag(row)
    if not shared_draw:
        return np.outer(row, other)
    a, b = np.cumsum(row)[:, None], np.cumsum(other)
    return np.maximum(np.minimum(a, b) - np.maximum(a - row[:, None], b - other), 0)


def by_enumeration(states, factors, done, holds, weigh, shared_draw):
    worlds = [({}, {}, 1.0)]
    for (*parents, name), table in factors:
        longer = []
        for real, other, weight in worlds:
            keys = [tuple(states[p].index(w[p]) for p in parents) for w in (real, other)]
            joint = pairs(table[keys[0]], table[keys[1]], keys[0] == keys[1], shared_draw)
            if name in done:
                joint = np.outer(table[keys[0]], np.equal(states[name], done[name]))
            for (i, a), (j, b) in itertools.product(enumerate(states[name]), repeat=2):
                if joint[i, j] > 1e-15:
                    longer.append((real | {name: a}, other | {name: b}, weight * joint[i, j]))
        worlds = longer
    total = math.fsum(weight * weigh(real) for real, _, weight in worlds)
    return total and math.fsum(w * weigh(real) * holds(other) for real, other, w in worlds) / total


@given(rngs, st.booleans())
def test_against_enumeration(rng, deterministic):
    states, factors = random_parts(rng, 5, zeros=0.4)
    if deterministic:
        factors = [(s, np.eye(t.shape[-1])[t.argmax(-1)] if t.ndim > 1 else t) for s, t in factors]
    done = {
        name: int(rng.choice(states[name])) for name in map(str, rng.choice(["v0", "v1", "v2"], 2))
    }
    (text, holds), (evidence, weigh) = random_formula(rng, states, 1), random_evidence(rng, states)
    expected = [by_enumeration(states, factors, done, holds, weigh, each) for each in (True, False)]
    try:
        assert [network_of(states, factors).counterfactual(text, done, evidence)] * 2 == approx(
            expected
        )
    except lk.ImpossibleEvidence:
        assert expected == [0, 0]
    except lk.QueryError:
        assert not deterministic
