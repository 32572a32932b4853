import pickle

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import Worlds, network_of, random_evidence, random_formula, random_parts
from pytest import approx  # noqa: PT013
from small_networks import diamond, integers, yes_no

import likely as lk

rngs = st.integers(0, 2**32).map(np.random.default_rng)


def confounded(x=(0.2, 0.9)):
    return yes_no(z=0.4, x=("z", x), y=("z x", [0.1, 0.5, 0.3, 0.8]))


def test_do_together_with_evidence():
    net = diamond()
    assert net.p("d | do(b = y), c = y") == approx(0.9)
    assert net.p("a | do(b), d") == approx(0.216)
    assert net.do({"b": "y"}).p("a | d") == approx(0.216)
    assert net.p("d") == approx(0.38025)


def test_do_where_the_state_is_never_seen():
    assert confounded(x=(0, 0.9)).p("y | do(x)") == approx(0.62)


def test_a_soft_intervention_replaces_the_table():
    net = diamond().do({"c": {"n": 0.3, "y": 0.7}})
    assert (net.p("c"), net.p("d"), net.parents("c")) == (approx(0.7), approx(0.49975), ())


def test_a_policy_gives_new_parents():
    net = diamond().do({"c": lk.cpt("b", {"y": "n", "n": {"y": 1.0}})})
    assert net.p("d") == approx(0.35 * 0.4 + 0.65 * 0.5)
    with pytest.raises(lk.ModelError, match="cycle"):
        diamond().do({"a": lk.cpt("d", {"y": 1, "n": 0})})


@given(rngs)
def test_against_enumeration(rng):
    states, factors = random_parts(rng, 6)
    net = network_of(states, factors)
    done = {str(name): int(rng.choice(states[name])) for name in rng.choice(list(states), 2)}
    kept = [each for each in factors if each[0][-1] not in done]
    certain = [([name], np.equal(states[name], state)) for name, state in done.items()]
    worlds = Worlds(states, kept + certain)
    (text, holds), (evidence, weigh) = random_formula(rng, states), random_evidence(rng, states)
    action = f"do({', '.join(f'{name} = {state}' for name, state in done.items())})"
    for ask in (
        lambda: net.p(f"{text} | {action}", evidence),
        lambda: net.p(text, [evidence, action]),
        lambda: net.p(text, [lk.do(done), evidence]),
        lambda: net.do(done).p(text, evidence),
        lambda: net.given([evidence, action]).p(text),
    ):
        if worlds.total(weigh):
            assert ask() == approx(worlds.p(holds, weigh), rel=1e-9)
        else:
            with pytest.raises(lk.ImpossibleEvidence):
                ask()


@pytest.mark.parametrize(
    "ask",
    [
        lambda m, g: m.p("a or c", g),
        lambda m, g: m.p("a, c", g),
        lambda m, g: m.log_p("a", g),
        lambda m, g: m.log_partition(g),
        lambda m, g: m.dist("a", "c", given=g).to_numpy(),
        lambda m, g: m.ask("a", g).to_numpy(),
        lambda m, g: m.marginals(g).to_numpy(),
        lambda m, g: m.expect("a + c", g),
        lambda m, g: m.most_likely(given=g).probability,
        lambda m, g: m.independent("a", "b", g) + m.independent("a", "c", [g]),
        lambda m, g: (m.sample(500, g, seed=1)["a"] == "y").mean(),
        lambda m, g: m.estimate("a", g, seed=1).value,
        lambda m, g: m.predict(pl.DataFrame({"c": ["y", None]}), "a", given=g).to_numpy(),
        lambda m, g: m.explain("a", g).answer,
        lambda m, g: m.entropy(given=g),
        lambda m, g: m.cost(g).work,
        lambda m, g: m.mutual_information("a", "c", g),
        lambda m, g: m.next_observations("a", g)["bits"].to_numpy(),
        lambda m, g: m.impacts("a", g)["change"].to_numpy(),
        lambda m, g: m.sensitivity("a", g, top=3)["derivative"].to_numpy(),
        lambda m, g: pickle.loads(pickle.dumps(m.given(g))).p("a"),
    ],
)
def test_every_question_takes_do_in_its_evidence(ask):
    assert ask(diamond(), "d and do(b)") == approx(ask(diamond().do("b = y"), "d"))


@pytest.mark.parametrize(
    "ask",
    [
        lambda m, q: m.dist(q)["y"],
        lambda m, q: m.ask(q)["y"],
        lambda m, q: m.expect(q),
        lambda m, q: np.exp(m.log_p(q)),
        lambda m, q: 1 - m.most_likely(q).probability,
        lambda m, q: m.explain(q).answer,
    ],
)
def test_every_question_takes_do_after_the_bar(ask):
    assert ask(diamond(), "P(a | DO (b), d)") == approx(0.216)


def test_an_estimate_takes_do_after_the_bar():
    assert diamond().estimate("a | do(b), d", seed=1).value == approx(0.216, abs=0.02)


def test_repeated_interventions_make_no_new_plans(monkeypatch):
    net = diamond()

    def ask():
        return net.p("a | do(b)", {"d": "y"}), net.marginals([lk.do({"b": "y"}), {"c": "n"}])

    for _ in range(3):
        ask()
    monkeypatch.setattr("likely.inference.planning.Plan", None)
    assert ask()[0] == approx(0.216)


def test_nodes_of_every_kind_can_be_set():
    noise = lk.noisy_or({"a": 0.8, "b": 0.5, "c": 0.1}, leak=0.1)
    net = lk.Network({"a": 0.3, "b": 0.4, "c": 0.5, "n": noise, "f": lk.formula("a and b or n")})
    assert net.p("a | do(not n), not n") == approx(0.3)
    assert net.p("f | do(not n)") == approx(0.12)
    assert net.most_likely(given="do(not f, n)").probability == approx(0.7 * 0.6 * 0.5)
    assert integers().p("k | do(g = 1)") == approx(0.1)


def test_odd_names_are_not_mistaken_for_interventions():
    net = lk.Network({"do": 0.2, "to do (now)": lk.cpt("do", {True: 0.9, False: 0.1})})
    assert net.dist("to do (now)")[True] == approx(0.26)
    assert net.p("`to do (now)` | do") == net.p("`to do (now)` | do(do)") == approx(0.9)
    assert net.p("do | do(`to do (now)`)") == approx(0.2)


def test_evidence_from_before_is_kept_only_if_the_act_cannot_change_it():
    net = diamond()
    assert net.given("c").p("d | do(b)") == net.given("c").do("b").p("d") == approx(0.9)
    for evidence in ("d", "b", "c or d", lk.likelihood("d", {"y": 2, "n": 1})):
        known = net.given(evidence)
        for ask in (lambda m: m.p("a | do(b)"), lambda m: m.do("b"), lambda m: m.given("do(b)")):
            with pytest.raises(lk.QueryError, match="counterfactual"):
                ask(known)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("do(b)", "after the bar"),
        ("a | not do(b)", "after the bar"),
        ("a | c or do(b)", "after the bar"),
        ("a | do(do(b))", "after the bar"),
        ("a | do(b or c)", "one state each"),
        ("a | do(b = c)", "one state each"),
        ("a | do(b), do(not b)", "both y and n"),
        ("a | do(b = maybe)", "no state 'maybe'"),
        ("a | do()", "Expected"),
    ],
)
def test_refusals(question, message):
    with pytest.raises(lk.QueryError, match=message):
        diamond().p(question)


def test_more_refusals():
    with pytest.raises(lk.QueryError, match="both"):
        diamond().p("a | do(b)", "do(not b)")
    with pytest.raises(lk.ModelError, match="after the bar"):
        lk.Network({"a": 0.5, "b": lk.formula("do(a)")})
    with pytest.raises(lk.ModelError, match=r"sums to 1\.4"):
        diamond().do({"b": {"y": 0.7, "n": 0.7}})
    with pytest.raises(lk.QueryError, match="text or a dict"):
        diamond().do(["b"])


@pytest.mark.parametrize(
    "model", [diamond().joint(), lk.MarkovNetwork({"a": "ny", "b": "ny"}, {"a": [1, 2]})]
)
def test_only_networks_have_causes(model):
    for ask in (
        lambda: model.p("a | do(b)"),
        lambda: model.given("do(b)"),
        lambda: model.do("b"),
        lambda: model.average_effect("a", "b"),
        lambda: model.counterfactual("a", "b"),
        lambda: model.identifiable("a", "b"),
    ):
        with pytest.raises(lk.QueryError, match="Only a network has causes"):
            ask()


def test_average_effects():
    net = confounded()
    assert net.average_effect("y", "x") == approx(0.62 - 0.18)
    assert net.average_effect("y", {"x": "n"}) == approx(0.18 - 0.62)
    assert (
        net.average_effect("y | z", "x") == net.average_effect("y", "x", given="z") == approx(0.5)
    )
    assert net.average_effect("10 * y", "x, z", versus="not x, not z") == approx(7)
    assert integers().average_effect("k", {"g": 3}, {"g": 1}) == approx(0.7)
    with pytest.raises(lk.QueryError, match="versus"):
        integers().average_effect("k", {"g": 3})
    with pytest.raises(lk.QueryError, match="can change it"):
        net.average_effect("z | y", "x")
