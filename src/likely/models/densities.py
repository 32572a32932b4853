"""Continuous nodes from what users write."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

from likely.errors import ModelError, QueryError
from likely.language.events import Event
from likely.language.linear import is_continuous, linear_form, mentioned
from likely.language.parser import parse_expression
from likely.language.syntax import (
    Expression,
    Name,
    Word,
    is_arithmetic,
    spell,
    spell_name,
    words_in,
)
from likely.models.rows import probability, setting_of
from likely.models.specs import Cpt, Formula, Normal
from likely.structure.descriptions import describe_setting, unknown_parent
from likely.structure.laws import DensityNode, Frozen, Gaussian, Law, Uniform
from likely.structure.nodes import FormulaNode, check_table_size
from likely.structure.variables import Variable, Variables


def is_density(row: object) -> bool:
    return isinstance(row, Normal | Uniform) or hasattr(row, "dist")


def has_densities(spec: Cpt) -> bool:
    """Whether a node's first row is a density. The other rows are checked as it is built."""
    row = next(iter(spec.rows.values()), 0.0) if isinstance(spec.rows, Mapping) else 0.0
    return type(row) not in (float, dict) and is_density(row)


def with_continuous_sums(variables: Variables, formulas: Mapping[int, Expression]) -> Variables:
    """A formula that calculates with a continuous variable is continuous too."""
    sums = {at: e for at, e in formulas.items() if is_arithmetic(e) or isinstance(e, Word | Name)}
    users: dict[int, list[int]] = {}
    for at, expression in sums.items():
        for used in mentioned(expression, variables):
            users.setdefault(used, []).append(at)
    known = list(variables)
    waiting = [at for at, variable in enumerate(known) if not variable.states]
    for used in waiting:
        for at in users.get(used, ()):
            if known[at].states:
                known[at] = Variable(known[at].name, ())
                waiting.append(at)
    return Variables(known)


def continuous_node(
    variable: Variable, spec: object, expression: Expression | None, variables: Variables
) -> DensityNode | FormulaNode | None:
    """The node, if it is continuous or a formula of continuous variables."""
    if not variable.states:
        if isinstance(spec, Formula):
            spec = Cpt((), {(): Normal(spec.text, 0.0)}, None)
        assert isinstance(spec, Cpt)
        return density_node(variable, spec, variables)
    if expression is None or not is_continuous(expression, variables):
        return None
    parents = dict.fromkeys(variables.names[at] for at in mentioned(expression, variables))
    return FormulaNode(variable, tuple(parents), spell(expression))


def density_node(variable: Variable, spec: Cpt, variables: Variables) -> DensityNode:
    name, what = variable.name, f"The table of {variable.name}"
    for parent in spec.parents:
        if variables.find(parent) is None:
            raise unknown_parent(name, parent, variables, ())
    listed = [variables.named(parent) for parent in spec.parents]
    switches = [parent for parent in listed if parent.states]
    shape = [len(parent.states) for parent in switches]
    check_table_size(what, shape)
    if spec.states is not None or not isinstance(spec.rows, Mapping):
        raise ModelError(f"{name} is continuous, so it takes a dict of densities and no states.")
    laws: dict[int, Law] = {}
    used = dict.fromkeys(parent.name for parent in listed if not parent.states)
    for key, row in spec.rows.items():
        position = setting_of(switches, key, what)
        if position in laws:
            raise ModelError(f"{what} has two rows for {describe_setting(switches, position)}.")
        laws[position] = _law(name, row, variables, used)
    if len(laws) < math.prod(shape):
        missing = next(row for row in range(math.prod(shape)) if row not in laws)
        raise ModelError(f"{what} lacks the row for {describe_setting(switches, missing)}.")
    parents = (*(parent.name for parent in switches), *used)
    return DensityNode(variable, parents, tuple([laws[row] for row in range(len(laws))]))


def _law(name: str, row: Any, variables: Variables, used: dict[str, None]) -> Law:
    """The law of one row. The continuous variables that it depends on are added to `used`."""
    what = f"The distribution of {name}"
    if isinstance(row, Uniform):
        return Uniform(probability(row.low, what), probability(row.high, what))
    if isinstance(row, Normal):
        sd = probability(row.sd, what)
        if isinstance(row.mean, str | Event):
            return _with_formula(name, str(row.mean), sd, variables, used)
        return Gaussian(probability(row.mean, what), sd)
    if not hasattr(row, "dist"):
        raise ModelError(f"{name} has densities in some rows, so all need one; found {row!r}.")
    if not hasattr(row.dist, "pdf"):
        raise ModelError(
            f"{what} is discrete, and has no density. Give a dict of each value to its probability."
        )
    if getattr(row.dist, "name", "") == "norm" and getattr(row.std(), "ndim", 0) == 0 < row.std():
        return Gaussian(float(row.mean()), float(row.std()))
    return Frozen(row)


def _with_formula(
    name: str, text: str, sd: float, variables: Variables, used: dict[str, None]
) -> Gaussian:
    try:
        mean = parse_expression(text)
        named = [variables.named(word) for word in words_in(mean)]
    except QueryError as error:
        raise ModelError(f"In the formula of {name}: {error}", name) from None
    for parent in named:
        if parent.states:
            raise ModelError(
                f"The formula of {name} calculates with {parent.name}, which is discrete. Give a "
                f"distribution for each of its states: cpt([{parent.name!r}], {{...}}).",
                name,
            )
        used[parent.name] = None
    form = linear_form(mean, lambda word: ({variables.named(word.text).name: 1.0}, 0.0))
    if form:
        return Gaussian(form[1], sd, tuple(form[0].items()))
    if not is_arithmetic(mean) or not named:
        raise ModelError(f"The mean of {name} is `{text}`, which is not a number.", name)
    return Gaussian(0.0, sd, curve=spell(mean))


def as_written(law: Law) -> Any:
    """What a user would write for it."""
    if not isinstance(law, Gaussian):
        return law.distribution if isinstance(law, Frozen) else law
    terms = [f"{'-' if w < 0 else '+'} {abs(w)!r}*{spell_name(name)}" for name, w in law.weights]
    terms += [f"+ ({law.curve})"] * bool(law.curve)
    if law.curve and not law.intercept and not law.weights:
        return Normal(law.curve, law.sd)
    return Normal(" ".join([repr(law.intercept), *terms]) if terms else law.intercept, law.sd)
