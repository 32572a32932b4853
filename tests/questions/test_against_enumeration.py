import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracle import random_evidence, random_formula, random_model, random_network

import likely as lk

seeds = st.integers(0, 2**32).map(np.random.default_rng)


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)


def possible_evidence(rng, model, worlds):
    """Random evidence. What is impossible must be refused on the way."""
    while worlds.total():
        evidence, weigh = random_evidence(rng, worlds.states)
        if worlds.total(weigh):
            return evidence, weigh
        with pytest.raises(lk.ImpossibleEvidence):
            model.marginals(evidence)
        with pytest.raises(lk.ImpossibleEvidence):
            model.p("v0 = 0", evidence)
    return None, None


def case(rng):
    while True:
        model, worlds = random_model(rng)
        evidence, weigh = possible_evidence(rng, model, worlds)
        if weigh:
            return model, worlds, evidence, weigh


@settings(max_examples=250)
@given(seeds)
def test_any_formula_under_any_evidence(rng):
    model, worlds, evidence, weigh = case(rng)
    text, holds = random_formula(rng, worlds.states)
    expected = worlds.p(holds, weigh)
    assert model.p(text, evidence) == close(expected)
    assert model.p(lk.event(str(lk.event(text))), evidence) == close(expected)
    assert model.given(evidence).p(text) == close(expected)
    log = math.log(expected) if expected else -math.inf
    assert model.log_p(text, evidence) == pytest.approx(log, rel=1e-9, abs=1e-13)


@given(seeds)
def test_a_formula_after_the_bar(rng):
    model, worlds = random_network(rng)
    (event, holds), (condition, weigh) = (random_formula(rng, worlds.states) for _ in range(2))
    if worlds.total(weigh):
        assert model.p(f"{event} | {condition}") == close(worlds.p(holds, weigh))
    else:
        with pytest.raises(lk.ImpossibleEvidence):
            model.p(f"{event} | {condition}")


@given(seeds)
def test_marginals_tables_expectations_and_totals(rng):
    model, worlds, evidence, weigh = case(rng)
    assert list(model.marginals(evidence).to_numpy()) == close(worlds.marginals(weigh))
    names = [str(name) for name in rng.permutation(model.variables)[: rng.integers(2, 5)]]
    assert model.dist(*names, given=evidence).to_dict() == close(worlds.dist(names, weigh))
    mean = worlds.p(lambda w: 2 * w["v0"] + w["v1"] * w["v2"] + (w["v3"] == 0) + 1, weigh)
    assert model.expect("2 * v0 + v1 * v2 + (v3 = 0) + 1", evidence) == close(mean)
    assert math.exp(model.log_partition(evidence)) == close(worlds.total(weigh))
    sums = model.dist("v0 + v1", given=evidence)
    assert dict(sums) == close(
        {s: worlds.p(lambda w, s=s: w["v0"] + w["v1"] == s, weigh) for s in sums}
    )


@settings(max_examples=15)
@given(seeds)
def test_answers_hold_as_plans_are_replaced(rng):
    model, worlds = random_network(rng, 7)
    text, holds = random_formula(rng, worlds.states, 1)
    for _ in range(12):
        evidence, weigh = possible_evidence(rng, model, worlds)
        assert model.p(text, evidence) == close(worlds.p(holds, weigh))


@given(seeds)
def test_the_best_settings(rng):
    model, worlds, evidence, weigh = case(rng)
    some = [str(name) for name in rng.permutation(model.variables)[: rng.integers(1, 4)]]
    for names in (some, list(model.variables)):
        exact = worlds.dist(names, weigh)
        best = model.most_likely(*names, given=evidence, k=6)
        expected = sorted((p for p in exact.values() if p), reverse=True)[:6]
        assert [each.probability for each in best] == close(expected)
        settings_found = [tuple(each.assignment[name] for name in names) for each in best]
        assert len(set(settings_found)) == len(best)
        assert [exact[setting] for setting in settings_found] == close(expected)


@settings(max_examples=40)
@given(seeds)
def test_samples_follow_the_posterior(rng):
    model, worlds, evidence, weigh = case(rng)
    n = 20_000
    counts = {
        row[:-1]: row[-1]
        for row in model.sample(n, evidence, seed=1).group_by(model.variables).len().rows()
    }
    for world, chance in worlds.dist(model.variables, weigh).items():
        slack = 5.5 * math.sqrt(n * chance) + 4 * (chance > 0)
        assert abs(counts.get(world, 0) - n * chance) <= slack


@settings(max_examples=40)
@given(seeds)
def test_predictions_for_rows_with_blanks(rng):
    model, worlds, evidence, weigh = case(rng)
    targets = list(model.variables[: rng.integers(1, 3)])
    columns = model.variables[2:]
    distinct = [
        {
            name: None if rng.random() < 0.4 else int(rng.choice(worlds.states[name]))
            for name in columns
        }
        for _ in range(5)
    ]
    repeats = int(rng.choice([1, 61]))
    found = model.predict(
        distinct * repeats, *targets, given=evidence, log_probability=True, impossible="blank"
    )
    for row, answers in zip(distinct, found.tail(5).rows(), strict=True):

        def fits(world, row=row):
            return weigh(world) * all(state in (None, world[name]) for name, state in row.items())

        if worlds.total(fits):
            expected = [p for name in targets for p in worlds.dist([name], fits).values()]
            assert list(answers[:-1]) == close(expected)
            assert math.exp(answers[-1]) == close(worlds.total(fits) / worlds.total(weigh))
        else:
            assert answers == (*[None] * (len(answers) - 1), -math.inf)


@given(seeds)
def test_jeffreys_rule(rng):
    model, worlds = random_network(rng, zeros=0)
    wanted = dict(
        zip(worlds.states["v3"], rng.dirichlet([1] * len(worlds.states["v3"])), strict=True)
    )
    text, holds = random_formula(rng, worlds.states)
    expected = sum(q * worlds.p(holds, lambda w, s=s: w["v3"] == s) for s, q in wanted.items())
    assert model.p(text, lk.jeffrey("v3", wanted)) == close(expected)


@given(seeds)
def test_d_separation_is_independence_for_generic_numbers(rng):
    model, _ = random_network(rng, 6, most_parents=2, zeros=0)
    varied = [name for name in model.variables if len(model.states(name)) > 1]
    if len(varied) == 6:
        a, b, *rest = (str(name) for name in rng.permutation(varied))
        known = rest[: rng.integers(4)]
        assert model.d_separated(a, b, known) == model.independent(a, b, known)
