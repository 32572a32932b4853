"""The bundled examples. Their numbers are the textbooks'."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from typing import Any

from likely.errors import ModelError, listing, suggestion
from likely.models.joint import Joint, coins, dice
from likely.models.model import Model
from likely.models.network import Network
from likely.models.specs import Normal, cpt, decision, formula, utility
from likely.structure.credal import between
from likely.structure.laws import Uniform
from likely.structure.variables import BOOLEAN


def _boolean_joint(names: list[str], chances: list[float]) -> Joint:
    return Joint(names, dict(zip(product(BOOLEAN, repeat=len(names)), chances, strict=True)))


def _dentist() -> Joint:
    chances = [0.108, 0.012, 0.072, 0.008, 0.016, 0.064, 0.144, 0.576]
    return _boolean_joint(["Cavity", "Toothache", "Catch"], chances)


def _weather() -> Joint:
    variables: dict[str, Any] = {"Weather": ["sunny", "rain", "cloudy", "snow"], "Cavity": BOOLEAN}
    return Joint(variables, [[0.144, 0.576], [0.02, 0.08], [0.016, 0.064], [0.02, 0.08]])


def _flu() -> Joint:
    chances = [0.064, 0.096, 0.016, 0.024, 0.096, 0.144, 0.224, 0.336]
    return _boolean_joint(["Flu", "Sneeze", "Snore"], chances)


def _librarian() -> Network:
    return Network({"Librarian": 10 / 210, "Fits": cpt("Librarian", {True: 0.4, False: 0.1})})


def _burglary() -> Network:
    alarm = {(True, True): 0.95, (True, False): 0.94, (False, True): 0.29, (False, False): 0.001}
    return Network(
        {
            "Burglary": 0.001,
            "Quake": 0.002,
            "Alarm": cpt(["Burglary", "Quake"], alarm),
            "JohnCalls": cpt("Alarm", {True: 0.9, False: 0.05}),
            "MaryCalls": cpt("Alarm", {True: 0.7, False: 0.01}),
        }
    )


def _asia() -> Network:
    dyspnoea = {(True, True): 0.9, (True, False): 0.8, (False, True): 0.7, (False, False): 0.1}
    return Network(
        {
            "asia": 0.01,
            "tub": cpt("asia", {True: 0.05, False: 0.01}),
            "smoke": 0.5,
            "lung": cpt("smoke", {True: 0.1, False: 0.01}),
            "bronc": cpt("smoke", {True: 0.6, False: 0.3}),
            "either": formula("lung or tub"),
            "xray": cpt("either", {True: 0.98, False: 0.05}),
            "dysp": cpt(["bronc", "either"], dyspnoea),
        }
    )


def _screening() -> Network:
    positive = {True: between(0.7, 0.9), False: between(0.1, 0.2)}
    return Network({"Ill": between(0.2, 0.4), "Positive": cpt("Ill", positive)})


def _umbrella() -> Network:
    forecast = {"dry": [0.7, 0.2, 0.1], "rain": [0.15, 0.25, 0.6]}
    comfort = {
        ("dry", "take"): 20,
        ("dry", "leave"): 100,
        ("rain", "take"): 70,
        ("rain", "leave"): 0,
    }
    return Network(
        {
            "Weather": {"dry": 0.7, "rain": 0.3},
            "Forecast": cpt("Weather", forecast, states=["sunny", "cloudy", "rainy"]),
            "Umbrella": decision(["take", "leave"], knows="Forecast"),
            "Comfort": utility(["Weather", "Umbrella"], comfort),
        }
    )


def _wildcatter() -> Network:
    tested = [[0.1, 0.3, 0.6, 0.0], [0.3, 0.4, 0.3, 0.0], [0.5, 0.4, 0.1, 0.0]]
    readings = ["closed", "open", "diffuse", "none"]
    return Network(
        {
            "Oil": {"dry": 0.5, "wet": 0.3, "soaking": 0.2},
            "Test": decision(["yes", "no"]),
            "Result": cpt(["Test", "Oil"], [tested, [[0.0, 0.0, 0.0, 1.0]] * 3], states=readings),
            "Drill": decision(["yes", "no"], knows="Result"),
            "Cost": utility("Test", {"yes": -10, "no": 0}),
            "Profit": utility(["Drill", "Oil"], [[-70, 50, 200], [0, 0, 0]]),
        }
    )


def _temperature() -> Network:
    return Network(
        {
            "Rain": 0.3,
            "Temp": cpt("Rain", {True: Uniform(5, 15), False: Normal(20, 5)}),
            "Reading": Normal("Temp", 2),
            "Warm": formula("Temp > 18"),
        }
    )


def _tipper() -> Any:
    from likely.fuzzy.examples import tipper

    return tipper()


# Each example's maker, what it is, and a question to try.
_EXAMPLES: dict[str, tuple[Callable[[], Model], str, str]] = {
    "asia": (
        _asia,
        "A chest clinic (Lauritzen and Spiegelhalter)",
        "lung or tub | smoke, not xray",
    ),
    "burglary": (_burglary, "An alarm and two callers (Pearl)", "Burglary | JohnCalls, MaryCalls"),
    "coins": (coins, "Two fair coins", "Coin1 = H or Coin2 = T"),
    "dentist": (_dentist, "A joint table (Russell and Norvig)", "cavity or toothache"),
    "dice": (dice, "Two fair dice", "Die1 + Die2 >= 10 | Die1 = 5"),
    "flu": (_flu, "A joint table of flu and two symptoms", "Flu | Sneeze"),
    "librarian": (_librarian, "Librarian or farmer? A base rate", "Librarian | Fits"),
    "screening": (_screening, "A test with ranges, for likely bounds", "Ill | Positive"),
    "temperature": (_temperature, "Continuous variables and a threshold", "Rain | Reading = 12"),
    "tipper": (_tipper, "A fuzzy controller, for likely fuzzy", "service=3 food=8"),
    "umbrella": (
        _umbrella,
        "A decision to solve (Poole and Mackworth)",
        "Weather | Forecast = rainy",
    ),
    "weather": (_weather, "Two independent variables (Russell and Norvig)", "Weather | Cavity"),
    "wildcatter": (_wildcatter, "Two decisions to solve (Raiffa)", "Oil | Test, Result = closed"),
}


def examples() -> dict[str, dict[str, str]]:
    """The name of each bundled example, with what it is about and a question to try."""
    return {
        name: {"about": about, "question": asked} for name, (_, about, asked) in _EXAMPLES.items()
    }


def example(name: str) -> Any:
    """A bundled model; see `examples`."""
    found = _EXAMPLES.get(str(name).lower())
    if found is None:
        hint = suggestion(name, _EXAMPLES)
        raise ModelError(f"There is no example {name!r}. There are {listing(_EXAMPLES, 30)}.{hint}")
    return found[0]()
