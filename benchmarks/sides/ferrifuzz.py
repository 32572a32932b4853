"""ferrifuzz, whose batches use all cores."""

import ferrifuzz as ff

from benchmarks import controllers

_SHAPES = {"Triangle": ff.mf.triangle, "Trapezoid": ff.mf.trapezoid, "Gaussian": ff.mf.gaussian}


def _variable(name, top, terms):
    variable = ff.Variable(name, 0, top)
    for term, (shape, *numbers) in terms.items():
        variable[term] = _SHAPES[shape](*numbers)
    return variable


def _built(system):
    sugeno = controllers.is_sugeno(system)
    method = "weighted_average" if sugeno else "centroid"
    built = ff.FuzzySystem(defuzz_method=method, resolution=controllers.SAMPLES + 1)
    for name, terms in system["inputs"].items():
        built.add_input(_variable(name, 10, terms))
    built.add_output(_variable("y", system["top"], {} if sugeno else system["terms"]))
    for term, (_, *numbers, bias) in system["terms"].items() if sugeno else ():
        built.add_consequent(
            "y", term, dict(zip(system["inputs"], numbers, strict=True)), bias=bias
        )
    for text in controllers.rule_texts(system):
        built += text
    return built


def control_batch(system, rows):
    built, columns = _built(system), controllers.columns(system, rows)
    return lambda _: built.compute_batch(columns)["y"], lambda y: y[: controllers.CHECKED_ROWS]


def control_once(system):
    built = _built(system)
    return lambda inputs: built(inputs)["y"]
