"""Continuous nodes in JSON: our own, and Gaussian networks of bnlearn's repository and pgmpy."""

from __future__ import annotations

import math
from typing import Any

from likely.errors import FileFormatError, ModelError, suggestion
from likely.formats.records import Record
from likely.formats.source import InvalidModelFile
from likely.structure.descriptions import NetworkDescription
from likely.structure.laws import DensityNode, Frozen, Gaussian, Law, Uniform
from likely.structure.variables import BOOLEAN, Variable, checked_variable

KIND = "continuous"
_INTERCEPT = "(Intercept)"


def continuous_variable(name: str) -> Variable:
    return Variable(checked_variable(name, BOOLEAN).name, ())


def read_node(record: Record, variable: Variable, parents: tuple[str, ...]) -> DensityNode:
    return DensityNode(variable, parents, tuple(map(_read_law, record.records("densities"))))


def _read_law(record: Record) -> Law:
    family = record.take("family", str)
    law: Law
    if family == "normal":
        mean, sd = record.number("mean", 0), _number(record, "sd")
        law = Gaussian(mean, sd, _pairs(record, "weights"), record.take("formula", str, ""))
    elif family == "uniform":
        law = Uniform(_number(record, "low"), _number(record, "high"))
    elif family == "scipy":
        law = _read_frozen(record)
    else:
        raise record.error(f"The family {family!r} is none of normal, uniform and scipy.")
    record.finish()
    return law


def _number(record: Record, key: str) -> float:
    if key not in record.fields:
        raise record.error(f'Expected a number as "{key}", found nothing.')
    return record.number(key, 0)


def _pairs(record: Record, key: str) -> tuple[tuple[str, float], ...]:
    pairs = record.take(key, list, [])
    if not all(type(each) is list and len(each) == 2 and type(each[0]) is str for each in pairs):
        raise record.error(f'Expected pairs of a name and a number as "{key}".')
    if len({name for name, _ in pairs}) < len(pairs):
        raise record.error(f'A name stands twice in "{key}".')
    # JSON has no infinity, which the limits of some distributions need.
    return tuple(
        (
            name,
            float(n) if n in ("inf", "-inf") else Record(record.place, {name: n}).number(name, 0),
        )
        for name, n in pairs
    )


def _family(name: str) -> Any:
    """Only what `scipy.stats` itself lists as a continuous distribution."""
    from scipy import stats

    found = vars(stats).get(name)
    return found if isinstance(found, stats.rv_continuous) else None


def _read_frozen(record: Record) -> Frozen:
    name, parameters = record.take("name", str), dict(_pairs(record, "parameters"))
    family = _family(name)
    if family is None:
        raise record.error(f"scipy.stats has no continuous distribution {name!r}.")
    try:
        return Frozen(family(**parameters))
    except TypeError:
        wanted = ", ".join(_parameter_names(family))
        raise record.error(f"The parameters of {name} are {wanted}.") from None


def _parameter_names(family: Any) -> list[str]:
    return [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]


def node_fields(node: DensityNode) -> dict[str, Any]:
    densities = [_law_fields(node.variable.name, law) for law in node.laws]
    return {"kind": KIND, "parents": node.parents, "densities": densities}


def _law_fields(variable: str, law: Law) -> dict[str, Any]:
    if isinstance(law, Uniform):
        return {"family": "uniform", "low": law.low, "high": law.high}
    if isinstance(law, Gaussian):
        more = {"weights": law.weights, "formula": law.curve}
        more = {key: value for key, value in more.items() if value}
        return {"family": "normal", "mean": law.intercept, **more, "sd": law.sd}
    frozen = law.distribution
    name = str(frozen.dist.name)
    if type(_family(name)) is not type(frozen.dist):
        raise FileFormatError(f"The density of {variable} is none of those named in scipy.stats.")
    given = dict(zip(_parameter_names(frozen.dist), frozen.args, strict=False)) | frozen.kwds
    pairs = [(key, float(n) if math.isfinite(n) else str(float(n))) for key, n in given.items()]
    return {"family": "scipy", "name": name, "parameters": tuple(pairs)}


def read_gaussian(document: Record) -> NetworkDescription:
    """These files give variances, and wrap each number in a list."""
    names, cpds = document.texts("nodes"), document.take("cpds", dict)
    for name in cpds.keys() ^ set(names):
        lacking = '"nodes"' if name in cpds else '"cpds"'
        raise document.error(
            f"{name!r} is missing from {lacking}.{suggestion(name, {*names} ^ {name})}"
        )
    try:
        records = [Record(f"{document.place}, variable {name!r}", cpds[name]) for name in names]
        network = NetworkDescription(map(_gaussian_node, names, records))
    except ModelError as error:
        raise InvalidModelFile(f"{document.place}: {error}", error.variable) from None
    arcs = {str([p, node.variable.name]) for node in network.nodes for p in node.parents}
    if "arcs" in document.fields:
        for arc in sorted(arcs ^ set(map(str, document.take("arcs", list)))):
            raise document.error(f'The arc {arc} is in only one of "arcs" and "cpds".')
    return network


def _gaussian_node(name: str, record: Record) -> DensityNode:
    def unwrapped(key: str, value: object) -> float:
        single = value[0] if isinstance(value, list) and len(value) == 1 else value
        return Record(record.place, {key: single}).number(key, 0)

    weights = {key: unwrapped(key, n) for key, n in record.take("coefficients", dict).items()}
    variance, parents = (
        unwrapped("variance", record.fields.get("variance")),
        record.texts("parents"),
    )
    if weights.keys() != {_INTERCEPT, *parents}:
        raise record.error(f'"coefficients" must hold "{_INTERCEPT}" and each parent, and no more.')
    if variance < 0:
        raise ModelError(f"{name} has the variance {variance:g}; it cannot be negative.", name)
    pairs = tuple([(parent, weights[parent]) for parent in parents])
    law = Gaussian(weights[_INTERCEPT], math.sqrt(variance), pairs)
    return DensityNode(continuous_variable(name), parents, (law,))
