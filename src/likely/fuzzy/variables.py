"""Variables as users write and read them, and controllers' descriptions from them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np

from likely.errors import ModelError
from likely.fuzzy.reals import RealSet
from likely.language.rules import parse_rule
from likely.structure.fuzzy import controllers
from likely.structure.fuzzy.controllers import Input, Output, Rule, Term, check_rule_count, choice
from likely.structure.fuzzy.formulas import Formula, parse_formula
from likely.structure.fuzzy.shapes import Shape, checked_shape, real

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True)
class Variable:
    """A range with its terms. Settings that are left out are the controller's.

    `terms` maps each name to a shape or, for a Sugeno output, to a number or a formula. A list of
    names gives evenly spaced triangles. `outside` is refuse, clamp, warn or extend for an input,
    and clamp or extend for an output. The other settings are for outputs alone.
    """

    low: float
    high: float
    terms: Any
    _: KW_ONLY
    outside: str | None = None
    default: float | None = None
    defuzzifier: str | None = None
    aggregation: str | None = None
    about: str = ""

    def plot(self, *hedges: str | float, ax: Axes | None = None) -> Axes:
        """Draw the terms, each also under these hedges."""
        from likely.plots.memberships import variable

        return variable(self, hedges, ax)


def as_input(name: str, given: object, outside: str) -> Input:
    if not isinstance(given, Variable):
        raise ModelError(f"The input {name} must be a Variable(low, high, terms), found {given!r}.")
    for setting in ("default", "defuzzifier", "aggregation"):
        if getattr(given, setting) is not None:
            raise ModelError(f"{name} is an input, so it has no {setting}.")
    return Input(name, *_range_and_terms(name, given), str(given.about), given.outside or outside)


def as_output(name: str, given: object, defuzzifier: str | None, aggregation: str | None) -> Output:
    if isinstance(given, Mapping):
        given = Variable(-math.inf, math.inf, given)
    if not isinstance(given, Variable):
        raise ModelError(
            f"The output {name} must be a Variable(low, high, terms), found {given!r}."
        )
    low, high, terms = _range_and_terms(name, given)
    of_sets = all(isinstance(term, Shape) for term in terms.values())
    method = given.defuzzifier or defuzzifier or ("centroid" if of_sets else "weighted_average")
    usual = "sum" if method in controllers.WEIGHTED else "max"
    outside = choice(
        given.outside or "extend", ("clamp", "extend"), "setting `outside` of an output"
    )
    return Output(
        name,
        low,
        high,
        terms,
        str(given.about),
        defuzzifier=method,
        aggregation=given.aggregation or aggregation or usual,
        default=None if given.default is None else real(given.default, f"The default of {name}"),
        clamps=outside == "clamp",
    )


def _range_and_terms(name: str, given: Variable) -> tuple[float, float, dict[str, Term]]:
    low, high = (real(end, f"The range of {name}") for end in (given.low, given.high))
    if isinstance(given.terms, Mapping):
        return low, high, {term: _term(f"{term} of {name}", t) for term, t in given.terms.items()}
    names = list(given.terms) if isinstance(given.terms, list | tuple) else []
    if not 2 <= len(set(map(str, names))) == len(names) or not 0 < high - low < math.inf:
        raise ModelError(
            f"{name} needs a dict of terms, or else a finite, rising range and a list of two or "
            f"more different names. Found {low:g}, {high:g} and {given.terms!r}."
        )
    peaks = [low, *np.linspace(low, high, len(names)).tolist(), high]
    return (
        low,
        high,
        {t: checked_shape("triangle", peaks[at : at + 3]) for at, t in enumerate(names)},
    )


def _term(name: str, given: object) -> Term:
    if isinstance(given, str):
        return parse_formula(given)
    if not isinstance(given, RealSet):
        return real(given, f"The term {name}, if it is no shape or formula,")
    if not isinstance(given.form, Shape):
        raise ModelError(f"The term {name} must be one shape. Put hedges, and and or in the rules.")
    return given.form


def as_rules(given: object, variables: Mapping[str, controllers.Variable]) -> tuple[Rule, ...]:
    """One rule on each line or in each item. Blank ones and those that start with # are skipped."""
    if not isinstance(given, Iterable):
        raise ModelError(f"The rules must be text or a list of texts, found {given!r}.")
    lines: Sequence[object] = given.strip().splitlines() if isinstance(given, str) else list(given)
    check_rule_count(len(lines))
    rules = []
    for number, line in enumerate(lines, 1):
        try:
            if not isinstance(line, str):
                raise ModelError("A rule must be text.")
            if line.strip() and not line.lstrip().startswith("#"):
                rules.append(parse_rule(line, variables))
        except ModelError as error:
            raise ModelError(
                f"Rules, line {number}: {error}\n  {str(line).strip()[:200]}"
            ) from None
    return tuple(rules)


def shown(variable: Input | Output) -> Variable:
    low, high, terms = variable.low, variable.high, {}
    for name, term in variable.terms.items():
        plain = str(term) if isinstance(term, Formula) else term
        terms[name] = RealSet(term, low, high) if isinstance(term, Shape) else plain
    if isinstance(variable, Input):
        return Variable(
            low, high, MappingProxyType(terms), outside=variable.outside, about=variable.about
        )
    return Variable(
        low,
        high,
        MappingProxyType(terms),
        outside="clamp" if variable.clamps else "extend",
        default=variable.default,
        defuzzifier=variable.defuzzifier,
        aggregation=variable.aggregation,
        about=variable.about,
    )
