"""scikit-fuzzy, which has Mamdani systems and relations."""

import operator
from functools import reduce

import numpy as np
import skfuzzy
from skfuzzy import control

from benchmarks import controllers


def _with_terms(variable, terms):
    for name, (shape, *numbers) in terms.items():
        if shape == "Gaussian":
            variable[name] = skfuzzy.gaussmf(variable.universe, *numbers)
        else:
            make = skfuzzy.trimf if shape == "Triangle" else skfuzzy.trapmf
            variable[name] = make(variable.universe, numbers)
    return variable


def control_once(system):
    grid = np.linspace(0, 1, controllers.SAMPLES + 1)
    inputs = {
        name: _with_terms(control.Antecedent(10 * grid, name), terms)
        for name, terms in system["inputs"].items()
    }
    output = _with_terms(control.Consequent(system["top"] * grid, "y"), system["terms"])
    rules = [
        control.Rule(
            reduce(getattr(operator, f"{connective}_"), (inputs[n][t] for n, t in tests.items())),
            output[conclusion],
        )
        for connective, tests, conclusion in system["rules"]
    ]
    simulation = control.ControlSystemSimulation(control.ControlSystem(rules), cache=False)

    def call(values):
        simulation.inputs(values)
        simulation.compute()
        return simulation.output["y"]

    return call


def control_batch(system, rows):
    call, columns = control_once(system), controllers.columns(system, rows)
    return lambda _: call(columns), lambda y: y[: controllers.CHECKED_ROWS]


def compose(size, norm):
    left, right = controllers.relations(size)
    composition = skfuzzy.maxmin_composition if norm == "min" else skfuzzy.maxprod_composition
    return lambda _: composition(left, right), lambda found: found.sum(axis=0)
