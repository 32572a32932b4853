"""Independence in a network with continuous variables."""

from __future__ import annotations

import numpy as np

from likely.continuous.contexts import MixedContext
from likely.continuous.reduction import Reduction
from likely.continuous.statements import Claim, Measured
from likely.continuous.thresholds import is_quantity
from likely.errors import QueryError
from likely.inference import distributions
from likely.inference.distributions import as_list, subjects_of
from likely.inference.findings import Given
from likely.language.binding import as_variable
from likely.language.events import Event
from likely.language.linear import mentioned
from likely.language.syntax import Expression, Name
from likely.structure.graphs import d_connected

_NO_CORRELATION = 1e-12


def independent(context: MixedContext, first: object, second: object, given: object) -> bool:
    variables = context.variables
    evidence: list[Given] = [part for part in as_list(given) if not isinstance(part, str | Event)]
    known = _subjects(context, [part for part in as_list(given) if isinstance(part, str | Event)])
    context = context.knowing(evidence, [each for each in known if not isinstance(each, Name)])
    known = [each for each in known if isinstance(each, Name)]
    sides = [_subjects(context, side) for side in (first, second)]
    if not all(sides):
        raise QueryError("`independent` needs at least one variable on each side.")
    everything = [*known, *sides[0], *sides[1]]
    if not any(is_quantity(each, variables) for each in everything):
        reduction = Reduction(context.mixed, context.statements, everything)
        a, b, names = ([Event(reduction.rewritten(e)) for e in each] for each in (*sides, known))
        return distributions.independent(reduction.posterior, a, b, names)
    Reduction(context.mixed, context.statements).check_possible()
    left, right, observed = (
        {v for subject in each for v in mentioned(subject, variables)} for each in (*sides, known)
    )
    if _is_separated(context, left, right, observed):
        return True
    is_plain = all(isinstance(each, Measured) for each in context.statements)
    if not (
        is_plain
        and context.mixed.is_gaussian
        and all(is_quantity(e, variables) for e in everything)
    ):
        raise QueryError(
            "The graph does not separate these variables, and with continuous ones the numbers can "
            "settle it only in a linear Gaussian network. Compare thresholds, such as `X > 0`."
        )
    return _is_uncorrelated(context, sides, observed)


def _subjects(context: MixedContext, subjects: object) -> list[Expression]:
    variables = context.variables
    question = subjects_of(variables, as_list(subjects))
    if question.conditions:
        raise QueryError("Put what is known in `given`, not after a bar.")
    found = [(each, as_variable(each, variables)) for each in question.subjects]
    return [each if at is None else Name(variables.names[at]) for each, at in found]


def _is_separated(context: MixedContext, left: set[int], right: set[int], known: set[int]) -> bool:
    """Evidence that fixes no variable counts as an observed child of those that it mentions."""
    parents, observed = (
        list(context.mixed.description.parents),
        known | set(context.mixed.constants),
    )
    for statement in context.statements:
        seen = context.seen_in(statement)
        is_single = len(seen) == 1 and not isinstance(statement, Claim)
        values = getattr(getattr(statement, "proposition", None), "values", ())
        if is_single and (isinstance(statement, Measured) or sum(values) == 1):
            observed |= seen
        else:
            observed.add(len(parents))
            parents.append(tuple(seen))
    return not right & d_connected(parents, left - observed, observed)


def _is_uncorrelated(context: MixedContext, sides: list[list[Expression]], known: set[int]) -> bool:
    """Covariances do not depend on what was measured, so any value serves for `known`."""
    seen = set().union(*map(context.seen_in, context.statements), context.mixed.constants)
    statements = [*context.statements, *(Measured("", each, 0.0) for each in known - seen)]
    reduction = Reduction(context.mixed, statements, (), [*sides[0], *sides[1]])
    forms = [[f for each in side if (f := reduction.thresholds.linear(each)[0])] for side in sides]
    for first in forms[0]:
        group = reduction.group_of[first[0][0]]
        for second in forms[1]:
            if reduction.group_of[second[0][0]] is group:
                a, b = (group.cases[0].moments(form)[1] for form in (first, second))
                if abs(a @ b) > _NO_CORRELATION * np.linalg.norm(a) * np.linalg.norm(b):
                    return False
    return True
