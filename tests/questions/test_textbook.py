import itertools

import pytest
from pytest import approx  # noqa: PT013

import likely as lk

ANSWERS = {
    "dentist": {"toothache": 0.2, "cavity or toothache": 0.28, "not cavity | toothache": 0.4},
    "weather": {"Weather = sunny": 0.72},
    "flu": {
        "flu and sneeze": 0.16,
        "flu and not sneeze": 0.04,
        "flu": 0.2,
        "sneeze | flu": 0.8,
        "not flu and sneeze": 0.24,
        "flu | sneeze": 0.4,
        "sneeze | flu, snore": 0.8,
        "flu | sneeze, snore": 0.4,
    },
    "coins": {
        "count(Coin1 = H, Coin2 = H) >= 1": 0.75,
        "Coin1 = Coin2": 0.5,
        "Coin2 = H | Coin1 = T": 0.5,
        "Coin1 = H or Coin2 = T": 0.75,
    },
    "dice": {"Die1 + Die2 >= 10 | Die1 = 5": 1 / 3},
    "librarian": {
        "librarian": 1 / 21,
        "fits | librarian": 0.4,
        "fits | not librarian": 0.1,
        "fits": 24 / 210,
        "librarian | fits": 1 / 6,
    },
    "burglary": {"Burglary | JohnCalls, MaryCalls": 0.2841718353643929},
}


@pytest.mark.parametrize(
    ("name", "question", "answer"),
    [(name, *each) for name, answers in ANSWERS.items() for each in answers.items()],
)
def test_answers(name, question, answer):
    assert lk.example(name).p(question) == approx(answer, rel=1e-12)


def test_dentist():
    dentist = lk.example("dentist")
    assert dict(dentist.dist("Cavity | toothache")) == approx({True: 0.6, False: 0.4})
    assert not dentist.independent("Catch", "Toothache")
    assert dentist.independent("Catch", "Toothache", given=["Cavity"])
    assert dentist.free_parameters == 7
    network = dentist.factor("Cavity", "Toothache", "Catch")
    assert network.arcs == (("Cavity", "Toothache"), ("Cavity", "Catch"))
    assert network.free_parameters == 5
    assert network.joint().to_numpy() == approx(dentist.to_numpy())


def test_a_mistyped_cell_warns_with_the_sum():
    cells = [0.108, 0.012, 0.072, 0.008, 0.015, 0.064, 0.144, 0.576]
    worlds = dict(zip(itertools.product([True, False], repeat=3), cells, strict=True))
    with pytest.warns(lk.LikelyWarning, match=r"0\.999") as caught:
        joint = lk.Joint(["Cavity", "Toothache", "Catch"], worlds)
    assert caught[0].filename == __file__
    assert joint.p("toothache") == approx(0.199199, abs=1e-6)


def test_independence():
    assert lk.example("weather").independent("Weather", "Cavity")
    assert lk.example("flu").independent("Snore", ["Flu", "Sneeze"])
    assert not lk.example("flu").independent("Flu", ["Snore", "Sneeze"])
    assert lk.dice().independent("Die1 + Die2 = 7", "Die1 = 3")
    assert not lk.dice().independent("Die1 + Die2 = 8", "Die1 = 3")
    assert not lk.dice().independent("Die1", "Die2", given="Die1 + Die2 = 7")


def test_the_worlds_of_an_event():
    assert lk.example("coins").worlds("Coin1 = Coin2") == {("H", "H"): 0.25, ("T", "T"): 0.25}


@pytest.mark.parametrize(
    "name", [name for name in lk.examples() if name not in ("screening", "tipper")]
)
def test_each_example_answers_its_own_question(name):
    answer = lk.example(name).ask(lk.examples()[name]["question"])
    assert sum(answer.values()) == approx(1) if isinstance(answer, lk.Table) else 0 < answer < 1
