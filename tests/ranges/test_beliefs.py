import json
import pickle
from itertools import product

import numpy as np
import polars as pl
import pytest
from command_line import run
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import linprog

import likely as lk
from likely.inference.coherence import worlds

NAMES = "abcde"
WORLDS = np.array(list(product((True, False), repeat=len(NAMES))))
STATES = dict.fromkeys(NAMES, (True, False))
SEEDS = st.integers(0, 10**6)
# The worlds are listed; or generated; or generated with every proposition as gates.
WAYS = st.sampled_from([{}, {"_LISTED_WORLDS": 0}, {"_LISTED_WORLDS": 0, "_DIRECT_ENTRIES": 2}])


def proposition(random):
    chosen = random.choice(len(NAMES), random.integers(1, 4), replace=False)
    signs = random.random(len(chosen)) < 0.5
    word, join = [("and", np.all), ("or", np.any)][random.integers(2)]
    texts = [("" if sign else "not ") + NAMES[v] for v, sign in zip(chosen, signs, strict=True)]
    return f" {word} ".join(texts), join(WORLDS[:, chosen] == signs, axis=1)


def conditional(random):
    """Its text, the worlds in which a bet on it wins, and those in which the bet stands."""
    (event, wins), (condition, stands) = proposition(random), proposition(random)
    if random.random() < 0.5:
        return event, wins, np.ones(len(WORLDS), bool)
    return f"{event} | {condition}", wins & stands, stands


def random_beliefs(random, noise):
    truth, beliefs = random.dirichlet(np.ones(len(WORLDS))), {}
    for text, wins, stands in (conditional(random) for _ in range(8)):
        centre = truth[wins].sum() / truth[stands].sum() + noise * random.normal()
        ends = (centre + random.choice([0, 0.05]) * np.array([-1, 1])).clip(0, 1).round(14)
        beliefs[text] = wins, stands, *ends.tolist()
    return beliefs


def believed(beliefs):
    return lk.Beliefs({text: belief[2:] for text, belief in beliefs.items()}, STATES)


def over_all_worlds(beliefs, cost, unit):
    rows = [r for w, s, low, high in beliefs.values() for r in (low * s - w, w - high * s)]
    return linprog(cost, rows, np.zeros(len(rows)), [unit * 1.0], [1])


def patched(patch, way):
    for name, value in way.items():
        patch.setattr(worlds, name, value)


@given(SEEDS, WAYS)
@settings(max_examples=30)
def test_bounds_and_entropy_against_the_list_of_all_worlds(seed, way):
    random = np.random.default_rng(seed)
    beliefs, (text, wins, stands) = random_beliefs(random, 0), conditional(random)
    wanted = [sign * over_all_worlds(beliefs, sign * wins, stands).fun for sign in (1, -1)]
    with pytest.MonkeyPatch.context() as patch:
        patched(patch, way)
        assert tuple(believed(beliefs).bounds(text)) == pytest.approx(wanted, abs=1e-8)
        joint = believed(beliefs).maximum_entropy()
    for text, (_, _, lower, upper) in beliefs.items():
        assert lower - 1e-5 <= joint.p(text) <= upper + 1e-5
    # Entropy is concave, so it is greatest where no distribution that fits lies uphill.
    logs = np.log(joint.to_numpy().ravel())
    assert over_all_worlds(beliefs, logs, np.ones(len(logs))).fun > logs @ np.exp(logs) - 1e-4


@given(SEEDS, WAYS)
@settings(max_examples=30)
def test_each_dutch_book_loses_and_each_conflict_is_minimal(seed, way):
    beliefs = random_beliefs(np.random.default_rng(seed), 0.2)
    with pytest.MonkeyPatch.context() as patch:
        patched(patch, way)
        book = believed(beliefs).dutch_book()
    if book is None:
        everywhere = np.ones(len(WORLDS))
        assert over_all_worlds(beliefs, everywhere, everywhere).success
        return
    gains, standing = np.zeros(len(WORLDS)), np.zeros(len(WORLDS), bool)
    for bet in book.bets:
        wins, stands, lower, upper = beliefs[bet.belief]
        assert bet.price == (lower if bet.stake > 0 else upper)
        gains += bet.stake * (wins - bet.price * stands)
        standing |= stands
    assert 0 < book.loss == pytest.approx(-gains[standing].max())
    assert book.can_be_called_off != standing.all()
    for spared in book.bets if len(book.bets) > 1 else ():
        rest = {bet.belief: beliefs[bet.belief] for bet in book.bets if bet is not spared}
        assert believed(rest).coherent


def test_the_textbook_cases():
    beliefs = lk.Beliefs({"a": 0.7, "b | a": 0.9})
    assert (beliefs.coherent, beliefs.conflict(), beliefs.dutch_book()) == (True, (), None)
    assert tuple(pickle.loads(pickle.dumps(beliefs)).bounds("b")) == pytest.approx((0.63, 0.93))
    assert beliefs.maximum_entropy().p("b") == pytest.approx(0.78)
    beliefs = lk.Beliefs({"a": 0.4, "b": 0.3, "a and b": 0, "a or b": 0.8})
    book = beliefs.dutch_book()
    assert not beliefs.coherent
    assert {bet.belief: bet.stake for bet in book.bets} == {"a": -1, "b": -1, "a or b": 1}
    assert book.loss == 0.1
    for question in (lambda: beliefs.bounds("a"), beliefs.maximum_entropy):
        with pytest.raises(lk.ModelError, match=r"(?s)incoherent.*lose at least 0\.1 in every"):
            question()


def test_a_condition_of_probability_zero():
    assert lk.Beliefs({"a": 0, "b | a": 0.9}).coherent
    assert lk.Beliefs({"b": 0, "b | a": 0.9}).maximum_entropy().p("a") == 0
    assert lk.Beliefs({"a": 0.1, "b": 0.2, "a or b": 0.3}).maximum_entropy().p("a, b") < 1e-7
    assert lk.Beliefs({"c": 0.5, "b | a": 0.9, "not b | a": 0.9}).dutch_book().can_be_called_off
    assert tuple(lk.Beliefs({"a": (0, 0.5), "b | a": 0.9}).bounds("b | a")) == (0.9, 0.9)
    with pytest.raises(lk.ImpossibleEvidence, match="probability 0"):
        lk.Beliefs({"a": 0.1, "b": 0.2, "a or b": 0.3}).bounds("a | a, b")


def test_rare_events():
    beliefs = lk.Beliefs({"a": 1e-8, "b | a": 0.9, "b | not a": 1e-7, "c | b, a": (0.2, 0.3)})
    assert tuple(beliefs.bounds("a | b")) == pytest.approx([9 / 109] * 2, rel=1e-6)
    assert tuple(beliefs.bounds("a")) == pytest.approx([1e-8] * 2, rel=1e-9, abs=0)
    assert beliefs.maximum_entropy().p("a | b") == pytest.approx(9 / 109, rel=1e-5)
    chain = lk.Beliefs({"a": 1e-6, "b | a": 1e-6, "c | a, b": (0.2, 0.3)})
    assert tuple(chain.bounds("c | a, b")) == pytest.approx((0.2, 0.3))
    assert not lk.Beliefs({"a": 1e-8, "a and b": 2e-8}).coherent


def test_forty_variables():
    steps = {f"x{i + 1} | x{i}": 0.99 for i in range(39)}
    skips = {f"x{i} or x{(7 * i + 3) % 40}": (0.5, 1) for i in range(20)}
    beliefs = lk.Beliefs({"x0": 1, **steps, **skips})
    assert beliefs.bounds("x39").lower == pytest.approx(0.99**39)
    assert beliefs.bounds(" and ".join(beliefs.variables)).upper == pytest.approx(0.99**2)
    assert beliefs.maximum_entropy().p("x20 | x19") == pytest.approx(0.99)
    assert lk.Beliefs({"x0": 1, **steps, **skips, "x3": 0.9}).conflict() == (
        "x0",
        *list(steps)[:3],
        "x3",
    )


def test_states():
    beliefs = {"Sky = sun": 0.5, "sky in (rain, snow)": 0.3, "wet | Sky = rain": 1}
    assert tuple(lk.Beliefs(beliefs).bounds("Sky in (sun, rain, snow)")) == (0.8, 0.8)
    assert not lk.Beliefs(beliefs, {"Sky": ["sun", "rain", "snow"]}).coherent
    assert lk.Beliefs({"Die >= 3": 0.5}, {"Die": range(1, 7)}).bounds({"Die": 6}).upper == 0.5


@pytest.mark.parametrize(
    ("beliefs", "message"),
    [
        ({}, "at least one"),
        ({"a": 1.2}, "`a`: 1.2 is neither"),
        ({"a": "high"}, "neither"),
        ({"a": (0.5, 0.4)}, "is empty"),
        ({"a": 1e-12}, "limit"),
        ({"a and": 0.5}, "`a and`"),
        ({"b | a, not a": 0.5}, "can never hold"),
        ({"Die >= 3": 0.5}, "used as a number"),
        ({"a": 0.5, "a = red": 0.5}, "Say what it can be"),
        ({"x = red": 0.5, "y = red": 0.5, "x = y": 0.5}, "compared with another"),
        (0.5, "a dict"),
    ],
)
def test_bad_beliefs(beliefs, message):
    with pytest.raises(lk.ModelError, match=message):
        lk.Beliefs(beliefs)


@pytest.mark.parametrize(
    "text",
    [
        "proposition,probability\na,0.7\nb | a,0.8 to 0.9\n",
        "a,.7\n\nb | a,0.8-0.9",
        "a | true,7/10\nb | a,80% – 90%\n",
        "My beliefs\n\nStatement;Probability\r\na;0,7\r\nb | a;0,8..0,9\r\n",
        'a\t0.7\nb | a, a\t"[0.8, 0.9]"\n',
        "belief,lower,upper\na,0.7,\nb | a,0.8,0.9\n",
        "Probability,What\n0.7,a\n0.8 to 0.9,b | a\n",
        "source,belief,max,min\nAnn,a,0.7,0.7\nBob,b | a,0.9,0.8\n",
        ",a,0.7\n,b | a,>= 0.8\n,b | a,<= 0.9\n",
    ],
)
def test_tables(text, tmp_path):
    (path := tmp_path / "beliefs.csv").write_text(text, "utf-8-sig")
    assert run("bounds", path, "b").out == "[0.56, 0.93]\n"


def test_a_frame():
    frame = pl.DataFrame({"what": ["a", "b | a"], "how likely": [0.7, 0.9]})
    assert tuple(lk.Beliefs(frame).bounds("b")) == pytest.approx((0.63, 0.93))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,high\nb,0.5\n", "row 1: Expected a proposition"),
        ("a\nb,0.5\n", "row 1: Expected a proposition"),
        ("p,probability\na,0.5\nb,\n", "row 3: Expected a proposition"),
        ("a,0.5\nb,70\n", "row 2: In the belief `b`"),
        ("belief,probability\na,0.5,0.6\n", "row 2"),
        ("source,what,probability\nAnn,a,0.5\n", "row 1: .*A header calls"),
        ("belief,probability\n", "no beliefs"),
    ],
)
def test_bad_tables(text, message, tmp_path):
    (path := tmp_path / "beliefs.csv").write_text(text)
    with pytest.raises(lk.FileFormatError, match=message):
        lk.Beliefs(path)


def test_the_command_checks_coherence(tmp_path):
    (path := tmp_path / "beliefs.csv").write_text("x = 1,0.4\nx = 2,0.5\n")
    assert run("bounds", path)[:2] == (0, "The beliefs are coherent.\n")
    finished = run("bounds", path, "--states", "x=1,2", "--json")
    assert (finished.status, json.loads(finished.out)["dutch_book"]["loss"]) == (1, 0.1)
