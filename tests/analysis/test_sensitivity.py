import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import Worlds, network_of, random_evidence, random_formula, random_parts
from pytest import approx  # noqa: PT013
from small_networks import diamond, star, star_evidence, with_zero

import likely as lk

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def moved(row, at, value):
    others = np.where(np.arange(len(row)) == at, 0.0, row)
    if not others.any():
        others = 1.0 * (np.arange(len(row)) != at)
    others *= (1 - value) / others.sum()
    others[at] = value
    return others


def check(row, weights):
    """`weights(t)` is the weight of the event with the evidence, and of the evidence."""
    (a, b), step = weights(row["value"]), 1e-6
    (a_low, b_low), (a_high, b_high) = (weights(row["value"] + s * b) for s in (-step, step))
    slope = (a_high / b_high - a_low / b_low) / (2 * step * b)
    assert row["derivative"] == approx(slope, rel=1e-4, abs=1e-8 / b)
    for end in (0, 1):
        part, whole = weights(end)
        assert row[f"at_{end}"] == approx(part / whole if whole else a / b, abs=1e-9)
    if row["crosses_at"] is None:
        assert (row["at_0"] - 0.3) * (row["at_1"] - 0.3) >= 0
    else:
        assert np.divide(*weights(row["crosses_at"])) == approx(0.3)


@settings(max_examples=60)
@given(rngs)
def test_against_finite_differences(rng):
    states, factors = random_parts(rng, 4, most_parents=2)
    (text, holds), (evidence, weigh) = random_formula(rng, states, 1), random_evidence(rng, states)
    net = network_of(states, factors)
    if not Worlds(states, factors).total(weigh):
        with pytest.raises(lk.ImpossibleEvidence):
            net.sensitivity(text, evidence)
        return
    frame = net.sensitivity(text, evidence, threshold=0.3)
    assert frame["derivative"].abs().is_sorted(descending=True)
    assert len(frame) == sum(t.size // {1: np.inf, 2: 2}.get(t.shape[-1], 1) for _, t in factors)
    for row in frame.to_dicts():
        name = row["variable"]
        settings = [each.split(" = ") for each in row["given"].split(", ") if each]
        place = tuple(states[parent].index(int(state)) for parent, state in settings)

        def weights(value, name=name, place=place, row=row):
            changed = [(scope, table.copy()) for scope, table in factors]
            table = next(table for scope, table in changed if scope[-1] == name)
            table[place] = moved(table[place], states[name].index(int(row["state"])), value)
            worlds = Worlds(states, changed)
            return worlds.total(lambda w: holds(w) * weigh(w)), worlds.total(weigh)

        check(row, weights)


@pytest.mark.parametrize("evidence", ["n = high", "n = none", "n != mid, b"])
def test_a_noisy_node_has_its_own_numbers(evidence):
    levels = ["high", "mid", "none"]
    numbers = {
        "leak": [0.05, 0.1, 0.85],
        "a": [0.5, 0.3, 0.2],
        "b": [0.1, 0, 0.9],
        "c": [0.3, 0.3, 0.4],
    }

    def network(**changed):
        rows = {k: dict(zip(levels, row, strict=True)) for k, row in (numbers | changed).items()}
        leak = rows.pop("leak")
        return lk.Network(
            {"a": 0.3, "b": 0.4, "c": 0.5, "n": lk.noisy_max(rows, leak, levels=levels[::-1])}
        )

    rows = network().sensitivity("a", evidence, threshold=0.3).filter(variable="n").to_dicts()
    assert {row["given"] for row in rows} == {"leak", *(f"link from {c} = True" for c in "abc")}
    for row in rows:
        key = "leak" if row["given"] == "leak" else row["given"].split()[2]
        ends = [
            network(**{key: moved(numbers[key], levels.index(row["state"]), t)}) for t in (0, 1)
        ]
        lines = np.array([[net.p(f"a, {evidence}"), net.p(evidence)] for net in ends])
        check(row, lambda t, lines=lines: (1 - t) * lines[0] + t * lines[1])


def test_a_wide_noisy_or_stays_small():
    causes = {f"c{i}": 0.3 for i in range(40)}
    net = lk.Network({**dict.fromkeys(causes, 0.1), "e": lk.noisy_or(causes)})
    frame = net.sensitivity("e")
    assert len(frame) == net.free_parameters == 81
    assert frame.row(0)[2:5] == ("leak", 0, approx(0.97**40))
    assert frame.filter(given="link from c7 = True")["derivative"][0] == approx(0.1 * 0.97**39)


def test_a_zero_that_makes_the_event_impossible_has_a_derivative():
    assert with_zero().sensitivity("s | not r", top=1).row(0) == ("s", "y", "r = n", 0, 1, 0, 1)


def test_evidence_too_unlikely_for_a_float():
    frame = star(2000).sensitivity("h", star_evidence(2000), top=1)
    assert frame.row(0)[:5] == ("h", "y", "", 0.3, approx(27 * 28 / 55**2 / 0.21))


def test_a_plan_that_has_dropped_its_zeros_gives_the_same():
    states, factors = random_parts(np.random.default_rng(3), 45, most_states=4, zeros=0.5)
    net = network_of(states, factors)
    cases = net.sample(8, seed=1).select(list(states)[-9:]).to_dicts()
    for at, case in enumerate(cases):
        case.pop(list(case)[at])
        fresh, used = (m.sensitivity("v3 = 0", case) for m in (network_of(states, factors), net))
        ours, theirs = (
            f.sort("variable", "state", "given")[:, 3:].to_numpy() for f in (fresh, used)
        )
        np.testing.assert_allclose(ours, theirs, rtol=1e-8, atol=1e-11)


def test_what_is_set_has_no_effect():
    frame = diamond().sensitivity("d | do(b)")
    assert frame.filter(variable="b")["derivative"].to_list() == [0, 0]
    assert frame.row(0)[:5] == ("d", "y", "b = y, c = n", 0.4, approx(0.55))


def test_refusals():
    with pytest.raises(lk.QueryError, match="likelihood"):
        diamond().sensitivity("a", lk.jeffrey("b", {"y": 0.8, "n": 0.2}))
    with pytest.raises(lk.QueryError, match="from 0 to 1"):
        diamond().sensitivity("a", threshold=50)
    with pytest.raises(lk.QueryError, match="factor"):
        diamond().joint().sensitivity("a")
