import itertools
import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from oracle import network_of, random_formula, random_parts
from pytest import approx  # noqa: PT013
from small_networks import diamond

import likely as lk

seeds = st.integers(0, 2**32).map(np.random.default_rng)
WEATHER = {"sun": 0.7, "rain": 0.3}


@pytest.mark.parametrize(
    ("nodes", "message"),
    [
        ({}, "at least one"),
        (
            {"a": lk.formula("b"), "b": lk.formula("c"), "c": lk.formula("a")},
            "cycle: a -> c -> b -> a",
        ),
        ({"a": lk.formula("a + 1")}, "cycle"),
        ({"w": WEATHER, "b": lk.cpt("w", {"sun": 0.1})}, "lacks the row for w = rain"),
        ({"w": WEATHER, "b": lk.cpt("w", {"sun": 0.1, "SUN": 0.2})}, "two rows for w = sun"),
        ({"w": WEATHER, "b": lk.cpt("w", {"sun": 0.1, "rian": 0.2})}, "Did you mean 'rain'"),
        ({"w": WEATHER, "b": lk.cpt("w", {("sun", 1): 0.1})}, "one state each"),
        ({"wind": 0.5, "b": lk.cpt("wnid", {True: 1, False: 0})}, "Did you mean 'wind'"),
        ({"w": {"sun": 0.7, "rain": 0.7}}, "of w sums to 1.4"),
        ({"a": 1.2}, "sums to 1.2"),
        ({"a": "0.5"}, "formula"),
        ({"a": None}, "not a number"),
        ({"a": [0.5, 0.5]}, "Give `states`"),
        ({"a": {1: 0.5, "1": 0.5}}, "more than once"),
        ({3: 0.5}, "must be text"),
        ({"a": 0.5, "b": lk.cpt("a", np.ones((3, 1)), ["x"])}, r"shape \(3, 1\)"),
        ({"a": 0.5, "b": lk.cpt("a", {True: WEATHER, False: {"sun": 0.5, "rian": 0.5}})}, "'rain'"),
        ({"a": 0.5, "b": lk.formula("a or")}, "In the formula of b"),
        ({"w": WEATHER, "b": lk.noisy_or({"w": 0.5})}, "none means true"),
        ({"a": 0.5, "b": lk.noisy_or({"a": 1.5})}, "link of b for a = True"),
    ],
)
def test_invalid_networks(nodes, message):
    with pytest.raises(lk.ModelError, match=message):
        lk.Network(nodes)


def test_sums_near_one():
    assert lk.Network({"a": {"x": 0.33333, "y": 0.66666}}).p("a = x") == approx(1 / 3)
    with pytest.warns(lk.LikelyWarning, match="of b for a = False sums to 0.995"):
        lk.Network(
            {"a": 0.5, "b": lk.cpt("a", {True: WEATHER, False: {"sun": 0.5, "rain": 0.495}})}
        )


def test_structure():
    network = lk.example("asia")
    assert network.children("smoke") == ("lung", "bronc")
    assert network.markov_blanket("lung") == ("tub", "smoke", "either")
    assert network.d_separated("tub", "smoke")
    assert not network.d_separated("tub", "smoke", given="dysp")
    assert network.d_separated(["asia", "tub"], "xray, dysp", given=["either", "bronc"])
    assert network.table("dysp")[True, False][True] == 0.8
    assert diamond().free_parameters == 9


def test_a_joint_that_is_too_large():
    with pytest.raises(lk.TooLarge, match="marginals"):
        lk.Network({f"c{i}": 0.5 for i in range(100)}).joint()


def test_sums_and_lookups_as_nodes():
    die = dict.fromkeys(range(1, 7), 1 / 6)
    network = lk.Network(
        {
            "half": lk.formula("total / 2"),
            "total": lk.formula("a + b"),
            "a": die,
            "b": die,
            "size": lk.cpt("a", {face: "big" if face > 4 else "small" for face in die}),
        }
    )
    assert network.states("total") == tuple(range(2, 13))
    assert network.p("half = 3.5") == approx(1 / 6)
    assert network.p("size = big | total = 11") == approx(1)
    assert network.free_parameters == 10


@given(seeds)
def test_a_formula_node_is_its_formula(rng):
    states, factors = random_parts(rng, 4, zeros=0)
    text, holds = random_formula(rng, states)
    nodes = {scope[-1]: lk.cpt(scope[:-1], table, states[scope[-1]]) for scope, table in factors}
    network = lk.Network({"f": lk.formula(text), **nodes})
    assert network.p("f") == approx(network_of(states, factors).p(text))
    parents = network.parents("f")
    for setting in itertools.product(*map(network.states, parents)):
        assert network.table("f")[setting][True] == holds(dict(zip(parents, setting, strict=True)))


@given(seeds)
def test_noisy_max_is_the_highest_of_independent_effects(rng):
    levels, count = ["none", "mild", "severe"], int(rng.integers(0, 4))
    links = rng.dirichlet([1] * 3, (count, 2))
    leak = rng.dirichlet([1] * 3)
    named = [
        {s: dict(zip(levels, row, strict=True)) for s, row in zip("xy", link, strict=True)}
        for link in links
    ]
    roots = {f"c{i}": dict(zip("xyz", rng.dirichlet([1] * 3), strict=True)) for i in range(count)}
    node = lk.noisy_max(
        dict(zip(roots, named, strict=True)), {"mild": leak[1], "severe": leak[2]}, levels=levels
    )
    network = lk.Network({**roots, "e": node})
    table = np.zeros([3] * (count + 1))
    for setting in np.ndindex(*[3] * count):
        sources = [leak, *(links[i][s] for i, s in enumerate(setting) if s < 2)]
        for effects in np.ndindex(*[3] * len(sources)):
            table[(*setting, 2 - max(effects))] += math.prod(map(np.take, sources, effects))
    assert network.table("e").to_numpy() == approx(table)
    plain = lk.Network({**roots, "e": lk.cpt(list(roots), table, levels[::-1])})
    for evidence in (None, {"e": "none"}, {"e": "mild"}, "e != severe"):
        assert network.marginals(evidence).to_numpy() == approx(
            plain.marginals(evidence).to_numpy()
        )
        assert network.most_likely(given=evidence).probability == approx(
            plain.most_likely(given=evidence).probability
        )


def test_models_are_immutable():
    table = np.array([0.5, 0.5])
    network = lk.Network({"a": lk.cpt([], table, "xy")})
    table[:] = 0, 1
    network.marginals().to_numpy()[:] = 7
    network.table("a").to_numpy()[:] = 7
    assert network.p("a = x") == 0.5
    with pytest.raises(AttributeError, match="cannot be changed"):
        network.variables = ()


@pytest.mark.parametrize(
    "model",
    [
        lk.example("asia"),
        lk.example("asia").given(["dysp or xray", lk.jeffrey("smoke", {True: 0.9, False: 0.1})]),
        lk.example("dentist"),
        lk.MarkovNetwork({"a": "xy"}, {"a": [1, 2]}),
    ],
    ids=lambda model: type(model).__name__,
)
def test_pickling_after_use(model):
    expected = [model.marginals().to_numpy() for _ in range(50)][-1]
    copy = pickle.loads(pickle.dumps(model))
    assert type(copy) is type(model)
    assert copy.marginals().to_numpy() == approx(expected)


def test_threads_share_a_model():
    parts = random_parts(np.random.default_rng(0), 50, most_states=4)
    shared, alone = network_of(*parts), network_of(*parts)
    cases = [
        dict(list(row.items())[at % 7 :: 7])
        for at, row in enumerate(alone.sample(400, seed=0).rows(named=True))
    ]

    def answers(model, case):
        return [
            *model.marginals(case).to_numpy(),
            model.p("v9 = 0 or v40 = 0", case),
            model.most_likely(given=case).probability,
        ]

    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda case: answers(shared, case), cases))
    np.testing.assert_allclose(found, [answers(alone, case) for case in cases], rtol=1e-9)


def test_a_conditioned_model_is_not_saved_without_its_evidence(tmp_path):
    with pytest.raises(lk.FileFormatError, match="prior"):
        diamond().given("a").save(tmp_path / "model.json")


def test_tables_convert():
    table = lk.example("weather").dist("Weather", "Cavity")
    assert table["sunny", True] == approx(0.144)
    assert table.to_polars().row(1) == ("sunny", False, approx(0.576))
    assert list(table.to_pandas().columns) == ["Weather", "Cavity", "probability"]
    assert ("fog", True) not in table
    with pytest.raises(lk.QueryError, match="one state for each"):
        table["sunny"]
    assert diamond().marginals().to_pandas().iloc[1].tolist() == ["a", "y", approx(0.3)]
