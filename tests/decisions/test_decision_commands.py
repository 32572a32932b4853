import json

import pytest
from command_line import run

import likely as lk


def test_solve_as_json():
    found = json.loads(run("solve", "wildcatter", "--given", "Test = no", "--json").out)
    assert (found["expected_utility"], found["made"]) == (pytest.approx(20), {"Test": "no"})
    (policy,) = found["policies"]
    assert (policy["decision"], policy["observes"]) == ("Drill", ["Result"])
    (row,) = policy["rows"]
    assert row == {"situation": ["none"], "best": ["yes"], "utilities": pytest.approx([20, 0])}


def test_solve_saves_the_network_that_follows_the_policies(tmp_path):
    assert run("solve", "umbrella", "-o", tmp_path / "a.bif").out.startswith("Expected utility: 77")
    assert lk.load(tmp_path / "a.bif").p("Umbrella = take") == pytest.approx(0.25)


def test_value_of_information_ranks_what_can_be_known_in_time():
    assert json.loads(run("value-of-information", "wildcatter", "--json").out).keys() == {"Oil"}
    found = json.loads(run("value-of-information", "wildcatter", "--before", "Drill", "--json").out)
    assert list(found.items()) == [("Oil", pytest.approx(32.5)), ("Result", 0)]


def test_info_lists_decisions_and_utilities():
    found = json.loads(run("info", "umbrella", "--json").out)
    assert (found["kind"], found["decisions"]) == ("influence diagram", ["Umbrella"])
    assert found["utilities"] == {"Comfort": ["Weather", "Umbrella"]}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["solve", "asia"], "no utility"),
        (["solve", "dice"], "no utility"),
        (["value-of-information", "wildcatter", "Result"], "cannot be known before Test"),
        (["query", "wildcatter", "Result"], "depends on the decision Test"),
    ],
)
def test_mistakes(arguments, cause):
    finished = run(*arguments)
    assert (finished.status, finished.out) == (1, "")
    assert cause in finished.err
