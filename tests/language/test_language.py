import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx  # noqa: PT013

import likely as lk
from likely import var

MODEL = lk.Network(
    {
        "a": 0.2,
        "b": {"Yes": 0.3, "No": 0.7},
        "c": {"absent": 0.6, "present": 0.4},
        "Weather": {"sun": 0.5, "rain": 0.3, "snow": 0.2},
        "Rain": 0.9,
        "air temp": {"< 7.5": 0.25, ">= 7.5": 0.75},
        "State": {"OR": 0.1, "IN": 0.2, "it's": 0.3, "4_5": 0.4},
        "x": {0.1: 0.5, -2: 0.5},
        "y": {"0.2": 0.5, "03": 0.5},
    }
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Weather = rain", 0.3),
        ("Weather == 'rain'", 0.3),
        ("weather = RAIN and true", None),
        ("weather = SUN and true", 0.5),
        ("sun = Weather", 0.5),
        ("Weather ≠ rain", 0.7),
        ("Weather in (rain, snow)", 0.5),
        ("Weather not in (sun)", 0.5),
        ("not Weather in {sun, rain}", 0.2),
        ("b", 0.3),
        ("c", 0.4),
        ("b = true", 0.3),
        ("a = b", 0.2 * 0.3 + 0.8 * 0.7),
        ("not a and b", 0.24),
        ("a or b and c", 1 - 0.8 * 0.88),
        ("a xor b and c", 0.2 * 0.88 + 0.8 * 0.12),
        ("a or b xor c", 1 - 0.8 * (0.12 + 0.42)),
        ("a implies b implies c", 1 - 0.2 * 0.3 * 0.6),
        ("a or b implies c", 1 - 0.44 * 0.6),
        ("a iff b implies c", 0.2 * 0.82 + 0.8 * 0.18),
        ("¬a ∧ (b ∨ c) → a ↔ a", 0.2 + 0.8 * 0.58),
        ("NOT a AND b", 0.24),
        ("P(a, b | c)", 0.06),
        ("`air temp` = '>= 7.5'", 0.75),
        ("State = OR or State = IN", 0.3),
        ("State in (OR, 'it''s', 4_5)", 0.8),
        ("x + y = 0.3", 0.25),
        ("x = -2", 0.5),
        ("y = 3", 0.5),
        ("-3 < x * y / 2 <= 0.01", 0.5),
        ("count(a, b, c) >= 3", 0.024),
        ("a + b + c = 0", 0.336),
    ],
)
def test_meanings(text, expected):
    if expected is None:
        with pytest.raises(lk.QueryError, match="could be a state"):
            MODEL.p(text)
    else:
        assert MODEL.p(text) == approx(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Wether = rain", "Did you mean 'Weather'"),
        ("Wether = sun", "Did you mean 'Weather'"),
        ("Weather = snwo", "Did you mean 'snow'"),
        ("sun", "Write `Weather = sun`"),
        ("Weather", "no true state"),
        ("Weather < snow", "not numbers"),
        ("Weather = State", "no state in common"),
        ("x + y", "is a number"),
        ("1 < 2", "mentions no variable"),
        ("x / a > 1", "divides"),
        ("x < 1e999", "finite"),
        ("a and", r"character 6\)\n  a and\n       \^"),
        ("", "found the end"),
        ("a b", "Expected an operator"),
        ("(a or b", "closing bracket"),
        ("a | b | c", "one bar"),
        ("(a | b) and c", "one bar"),
        ("(a, b)", "comma"),
        ("Weather = 'rain", "never closed"),
        ("cuont(a) > 0", "Did you mean 'count'"),
        ("__import__('os')", "no function"),
        ("a; b", "Found ';'"),
        ("(" * 101 + "a" + ")" * 101, "nested more than 100"),
        ("not " * 5000 + "a", "nested more than 100"),
        ("a or " * 300_000, "limit"),
    ],
    ids=lambda value: value[:20],
)
def test_mistakes(text, message):
    with pytest.raises(lk.QueryError, match=message):
        MODEL.p(text)


def test_the_deepest_nesting_allowed():
    assert MODEL.p("(a or b and " * 100 + "c" + ")" * 100) == approx(MODEL.p("a or b and c"))


def test_a_word_that_is_a_state_and_a_variable():
    model = lk.Joint.uniform({"first": ["second", "x"], "second": ["x", "y"]})
    with pytest.raises(lk.QueryError, match=r"first = 'second'.*first = `second`"):
        model.p("first = second")
    assert model.p("first = 'second'") == 0.5
    assert model.p("first = `second`") == 0.25


def test_an_exact_name_wins_and_an_unclear_case_is_refused():
    model = lk.Network({"ab": 0.1, "AB": 0.2})
    assert (model.p("ab"), model.p("AB")) == approx((0.1, 0.2))
    with pytest.raises(lk.QueryError, match="ab or AB"):
        model.p("Ab")


def test_variables_named_by_numbers():
    model = lk.MarkovNetwork({"0": [0, 1], "1": [0, 1]}, {"0": [1, 3], "1": [9, 1]})
    assert model.p("0 = 1") == model.p("`0` = 1") == model.p({0: 1}) == approx(0.75)
    assert model.p("`0` = `1`") == approx(0.3)
    assert model.dist("1")[1] == approx(0.1)


@pytest.mark.parametrize(
    ("event", "text"),
    [
        ((var("Weather") == "rain") & ~var("a"), "Weather = 'rain' and not a"),
        (var("a") | var("b") ^ var("c"), "a or b xor c"),
        (var("a").implies(var("b")).implies(var("c")), "(a implies b) implies c"),
        (var("air temp").isin(["< 7.5"]), "`air temp` in ('< 7.5')"),
        (np.int64(1) - var("x") / (var("y") - 1) > 0, "1 - x / (y - 1) > 0"),
        (lk.count(var("a"), "b or c") != 1, "count(a, b or c) != 1"),
    ],
    ids=str,
)
def test_events_as_objects(event, text):
    assert str(event) == text
    assert MODEL.p(event) == MODEL.p(text)


def test_an_event_has_no_truth_value():
    with pytest.raises(lk.QueryError, match="Write & for and"):
        var("a") and var("b")


PIECES = "a b x Weather rain 'sun' `y` 1 .5 and or not in implies count abs ( ) , | = < + - * /"


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES.split()), max_size=7).map(" ".join) | st.text(max_size=8))
def test_any_text_gives_a_probability_or_our_own_error(text):
    try:
        chance = MODEL.p(text)
    except lk.LikelyError:
        return
    assert 0 <= chance <= 1
