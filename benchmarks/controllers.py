"""The fuzzy systems of the benchmark, as plain data and as FLL. No library under test is used."""

import itertools

import numpy as np

SAMPLES = 100  # For the peers: the coarsest grid that any of these tools uses by default.
CHECKED_ROWS = 50


def tipper():
    service = {
        name: ["Gaussian", 5 * at, 1.5] for at, name in enumerate(("poor", "good", "superb"))
    }
    food = {"rancid": ["Trapezoid", -2, 0, 1, 3], "delicious": ["Trapezoid", 7, 9, 10, 12]}
    tips = {f"t{at}": ["Triangle", 10 * at, 10 * at + 5, 10 * at + 10] for at in range(3)}
    rules = [
        ("or", {"service": "poor", "food": "rancid"}, "t0"),
        ("and", {"service": "good"}, "t1"),
        ("or", {"service": "superb", "food": "delicious"}, "t2"),
    ]
    return {"inputs": {"service": service, "food": food}, "top": 30, "terms": tips, "rules": rules}


def grid(inputs, terms, rng, *, sugeno=False, shape="Triangle"):
    """A rule for each combination of terms, with a random conclusion."""
    names = [f"x{at}" for at in range(inputs)]
    partition, conclusions = _partition(terms, shape), _partition(5, shape)
    combinations = list(itertools.product(partition, repeat=inputs))
    chosen = rng.choice(list(conclusions), len(combinations)).tolist()
    if sugeno:
        chosen = [f"f{at}" for at in range(len(combinations))]
        conclusions = {
            name: ["Linear", *rng.uniform(0, 0.25, inputs + 1).tolist()] for name in chosen
        }
    rules = [
        ("and", dict(zip(names, combination, strict=True)), conclusion)
        for combination, conclusion in zip(combinations, chosen, strict=True)
    ]
    return {
        "inputs": dict.fromkeys(names, partition),
        "top": 10,
        "terms": conclusions,
        "rules": rules,
    }


def _partition(count, shape):
    step = 10 / (count - 1)
    peaks = {f"t{at}": at * step for at in range(count)}
    if shape == "Gaussian":
        return {name: [shape, peak, step / 2.4] for name, peak in peaks.items()}
    return {name: [shape, peak - step, peak, peak + step] for name, peak in peaks.items()}


def is_sugeno(system):
    return any(term[0] == "Linear" for term in system["terms"].values())


def rule_texts(system):
    for connective, tests, conclusion in system["rules"]:
        condition = f" {connective} ".join(f"{name} is {term}" for name, term in tests.items())
        yield f"if {condition} then y is {conclusion}"


def fll(system):
    def terms(listed):
        return [f"term: {name} {' '.join(map(str, term))}" for name, term in listed.items()]

    lines = ["Engine: benchmark"]
    for name, listed in system["inputs"].items():
        lines += [f"InputVariable: {name}", "range: 0 10", *terms(listed)]
    lines += ["OutputVariable: y", f"range: 0 {system['top']}", "default: nan"]
    if is_sugeno(system):
        lines += ["aggregation: none", "defuzzifier: WeightedAverage TakagiSugeno"]
    else:
        lines += ["aggregation: Maximum", f"defuzzifier: Centroid {SAMPLES}"]
    lines += [*terms(system["terms"]), "RuleBlock: rules", "conjunction: Minimum"]
    lines += ["disjunction: Maximum", "implication: Minimum", "activation: General"]
    return "\n".join([*lines, *(f"rule: {text}" for text in rule_texts(system)), ""])


def columns(system, rows):
    """Uniform inputs. The first rows are the same whatever their number."""
    table = np.random.default_rng(0).uniform(0, 10, (rows, len(system["inputs"])))
    return {name: table[:, at].copy() for at, name in enumerate(system["inputs"])}


def relations(size):
    return np.random.default_rng(0).random((2, size, size))
