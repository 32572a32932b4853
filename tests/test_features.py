"""Every question on every kind of model under every kind of evidence, as docs/features.md says.

All the models give a, b, c and d one distribution, so enumeration knows each answer.
"""

import functools
import math
from pathlib import Path

import numpy as np
import pytest
from oracle import Worlds

import likely as lk

BOTH = (True, False)
NAMES = ("a", "b", "c", "d")
C = {(x, y): 1 - 0.9 * (1 - 0.6 * x) * (1 - 0.5 * y) for x in BOTH for y in BOTH}
NODES = {
    "a": 0.3,
    "b": lk.cpt("a", {True: 0.8, False: 0.25}),
    "c": lk.cpt(["a", "b"], C),
    "d": lk.cpt("c", {True: 0.7, False: 0.2}),
}
NETWORK = lk.Network(NODES)
FACTORS = [([*NETWORK.parents(name), name], NETWORK.table(name).to_numpy()) for name in NAMES]
STATES = dict.fromkeys(NAMES, BOTH)
WORLDS = Worlds(STATES, FACTORS)


@functools.cache
def models(folder):
    """Each model, with its column in the table."""
    NETWORK.save(folder / "model.xdsl")
    rows = [world | {"weight": weight} for world, weight in WORLDS.rows]
    unaffected = {"e": 0.4, "f": lk.cpt("e", {True: 0.5, False: 0.1})}
    measured = lk.cpt("c", {True: lk.Normal(0, 1), False: lk.Uniform(0, 2)})
    ranged = lk.cpt("c", {True: lk.between(0.1, 0.2), False: 0.5})
    deciding = {
        "act": lk.decision(["go", "stay"], knows=["d"]),
        "gain": lk.utility(["act"], {"go": 1, "stay": 0}),
    }
    return {
        "network": (NETWORK, "Network"),
        "noisy": (lk.Network(NODES | {"c": lk.noisy_or({"a": 0.6, "b": 0.5}, 0.1)}), "Network"),
        "conditioned": (lk.Network(NODES | unaffected).given("f"), "Network"),
        "intervened": (
            lk.Network(NODES | {"a": 0.9}).do({"a": {True: 0.3, False: 0.7}}),
            "Network",
        ),
        "learned": (lk.fit(NETWORK, rows, weights="weight", prior=0), "Network"),
        "loaded": (lk.load(folder / "model.xdsl"), "Network"),
        "joint": (NETWORK.joint(), "Joint"),
        "markov": (lk.MarkovNetwork(STATES, FACTORS), "Markov"),
        "continuous": (lk.Network(NODES | {"x": measured}), "Continuous"),
        "ranged": (lk.Network(NODES | {"r": ranged}), "Ranged"),
        "deciding": (lk.Network(NODES | deciding), "With decisions"),
    }


def revised(world):
    return (0.9 if world["d"] else 0.1) / WORLDS.p(lambda other: other["d"] == world["d"])


def set_and_seen(world):
    return world["b"] * world["d"] / (0.8 if world["a"] else 0.25)


# Each kind of evidence, and the weight that it gives a world.
EVIDENCE = {
    "none": (None, lambda w: 1),
    "text": ("b or d", lambda w: w["b"] or w["d"]),
    "event": (lk.var("b") ^ lk.var("d"), lambda w: w["b"] != w["d"]),
    "dict": ({"d": True}, lambda w: w["d"]),
    "set": ({"d": {False}, "b": {True, False}}, lambda w: not w["d"]),
    "likelihood": (lk.likelihood("d", {True: 3, False: 1}), lambda w: 3 if w["d"] else 1),
    "Jeffrey": (lk.jeffrey("d", {True: 0.9, False: 0.1}), revised),
    "do": ("do(b), d", set_and_seen),
}


def from_best(best):
    return best.probability if str(best.assignment["a"]) == "True" else 1 - best.probability


def from_sensitivity(model, given):
    """The answer's odds are in proportion to those of the prior, which fixes its derivative."""
    ranked = model.sensitivity("a", given).filter(variable="a").row(0, named=True)
    return abs(ranked["derivative"]) * 0.3 * 0.7


def chance(p):
    return p


# Each question, what it should give where P(a | evidence) is p, and its tolerance.
QUESTIONS = {
    "p": (lambda m, e: m.p("a", e), chance, 1e-9),
    "log_p": (lambda m, e: m.log_p("a", e), math.log, 1e-9),
    "dist": (lambda m, e: m.dist("a", "c", given=e).to_numpy()[0].sum(), chance, 1e-9),
    "marginals": (lambda m, e: m.marginals(e)["a"][True], chance, 1e-9),
    "expect": (lambda m, e: m.expect("2 * a + 1", e), lambda p: 2 * p + 1, 1e-9),
    "most_likely": (lambda m, e: from_best(m.most_likely("a", given=e)), chance, 1e-9),
    "independent": (lambda m, e: m.independent("a", "c", e), lambda p: False, 0),
    "given": (lambda m, e: m.given(e).p("a"), chance, 1e-9),
    "predict": (lambda m, e: m.predict({"c": [None]}, "a", given=e).item(0, 0), chance, 1e-9),
    "sample": (
        lambda m, e: np.mean([str(s) == "True" for s in m.sample(4000, e, seed=0)["a"]]),
        chance,
        0.04,
    ),
    "estimate": (lambda m, e: m.estimate("a", e, seed=0).value, chance, 0.02),
    "bounds": (lambda m, e: (m.bounds("a", e).lower + m.bounds("a", e).upper) / 2, chance, 1e-9),
    "explain": (lambda m, e: m.explain("a = true", e).answer, chance, 1e-9),
    "sensitivity": (from_sensitivity, lambda p: p * (1 - p), 1e-9),
    "entropy": (
        lambda m, e: m.entropy("a", given=e),
        lambda p: -p * math.log2(p) - (1 - p) * math.log2(1 - p),
        1e-9,
    ),
}


def documented():
    page = (Path(__file__).parent.parent / "docs" / "features.md").read_text()
    header, _, *rows = (
        [cell.strip(" `") for cell in line.strip("|").split("|")]
        for line in page.splitlines()
        if line.startswith("|")
    )
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


@pytest.mark.parametrize("question", QUESTIONS)
def test_the_right_answer_or_a_refusal(question, tmp_path_factory):
    ask, expected, tolerance = QUESTIONS[question]
    cells, described = {}, {}
    for kind, (model, column) in models(tmp_path_factory.getbasetemp()).items():
        refused = []
        for name, (evidence, weigh) in EVIDENCE.items():
            try:
                found = ask(model, evidence)
            except lk.LikelyError:
                refused.append(name)
                continue
            right = expected(WORLDS.p(lambda world: world["a"], weigh))
            assert found == pytest.approx(right, abs=tolerance), (kind, name)
        some = f"not {', '.join(refused)}" if refused else "yes"
        cells[kind] = "no" if len(refused) == len(EVIDENCE) else some
        described[kind] = documented()[question][column]
    assert cells == described
