"""The same answer by the rules of probability, where the question's form calls for one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations

import numpy as np

from likely.analysis.questions import EventCase
from likely.analysis.working.notation import Notation, from_log
from likely.inference.findings import Finding, Holds, findings_of
from likely.inference.goals import Goal
from likely.language.binding import Compound
from likely.language.parser import parse_expression
from likely.language.syntax import Operation
from likely.views.documents import Equation, Grid, Ratio, Step

_MOST_CONJUNCTS, _MOST_DISJUNCTS = 8, 4
_MOST_EXACT_CASES, _MOST_CASES = 10**4, 10**9
_FEWEST_IN_CELL = 50  # In rounded counts, so that their ratio is right to about 1%.


def _log_total(case: EventCase, findings: Sequence[Finding]) -> float:
    query, observed = case.ready(case.context.query(Goal()), findings)
    return query.log_total(observed)


def chain_rule(case: EventCase, notation: Notation) -> list[Step]:
    parts = case.parts
    if not 2 <= len(parts) <= _MOST_CONJUNCTS:
        return []
    totals = [_log_total(case, [*case.findings, *parts[:count]]) for count in range(len(parts) + 1)]
    defined = [at for at in range(len(parts)) if totals[at] > -math.inf]
    terms = [
        notation.p(parts[at].text, given=[*(part.text for part in parts[:at]), notation.evidence])
        for at in defined
    ]
    numbers = " × ".join(from_log(totals[at + 1] - totals[at]) for at in defined)
    asked = notation.p(notation.event, given=notation.evidence)
    equation = Equation((asked, " ".join(terms), numbers, from_log(totals[-1] - totals[0])))
    lead = "Take the parts one at a time, each given those before it."
    if len(defined) < len(parts):
        lead += " Once a factor is 0, the rest do not count."
    return [Step("The chain rule", (lead, equation))]


def inclusion_exclusion(case: EventCase, notation: Notation) -> list[Step]:
    options = _disjuncts(case)
    if not 2 <= len(options) <= _MOST_DISJUNCTS:
        return []
    total = _log_total(case, case.findings)
    terms: list[str] = []
    numbers = []
    for size in range(1, len(options) + 1):
        for some in combinations(options, size):
            parts = [part for option in some for part in option]
            sign = "" if not terms else "+ " if size % 2 else "− "
            terms.append(sign + notation.p(*(part.text for part in parts), given=notation.evidence))
            numbers.append(sign + from_log(_log_total(case, [*case.findings, *parts]) - total))
    asked = notation.p(notation.event, given=notation.evidence)
    answer = from_log(case.belief(case.findings).true)
    lead = "Add the parts, and correct for the worlds that are then counted more than once."
    equation = Equation((asked, " ".join(terms), " ".join(numbers), answer))
    return [Step("Inclusion and exclusion", (lead, equation))]


def _disjuncts(case: EventCase) -> list[list[Holds]]:
    if len(case.parts) != 1:
        return []
    text, proposition = case.parts[0].text, case.parts[0].proposition
    if not isinstance(proposition, Compound) or proposition.operator != "or":
        return []
    expression = parse_expression(text)
    if not isinstance(expression, Operation) or expression.operator != "or":
        return []
    return [findings_of([part], case.context.variables, asked=True) for part in expression.parts]


def bayes(case: EventCase, notation: Notation) -> list[Step]:
    """Soft evidence has no probability of its own, so for it there are only weights."""
    if not case.findings or not all(isinstance(finding, Holds) for finding in case.findings):
        return []
    prior, posterior = case.belief([]), case.belief(case.findings)
    if -math.inf in prior:
        return []
    evidence = min(_log_total(case, case.findings) - _log_total(case, []), 0.0)
    fits = [
        min(after + evidence - before, 0.0) for before, after in zip(prior, posterior, strict=True)
    ]
    h, other, e = notation.event, notation.opposite, notation.evidence
    products = [f"{from_log(a)} × {from_log(b)}" for a, b in zip(prior, fits, strict=True)]
    rows = (
        ("prior", notation.p(h), from_log(prior.true)),
        ("likelihood", notation.p(e, given=h), from_log(fits[0])),
        ("likelihood otherwise", notation.p(e, given=other), from_log(fits[1])),
        ("evidence", f"{notation.p(e)} = {' + '.join(products)}", from_log(evidence)),
        ("posterior", notation.p(h, given=e), from_log(posterior.true)),
    )
    rule = Ratio(f"{notation.p(h)} × {notation.p(e, given=h)}", notation.p(e))
    numbers = Ratio(products[0], from_log(evidence))
    equation = Equation((notation.p(h, given=e), rule, numbers, from_log(posterior.true)))
    step = Step("Bayes' rule", (Grid((), rows, 1, (4,)), equation))
    shares = [
        share
        for before, fit in zip(np.exp(prior), fits, strict=True)
        for share in (before * math.exp(fit), -before * math.expm1(fit))
    ]
    is_countable = all(log == -math.inf or log + evidence > -50 for log in posterior)
    return [step, *(_frequencies(shares, notation) if is_countable else ())]


def _frequencies(shares: Sequence[float], notation: Notation) -> list[Step]:
    """The shares are of the event with and without the evidence, and then of its opposite."""
    cases = _exact_population(shares)
    about = "" if cases else "about "
    cases = cases or 10 ** math.ceil(math.log10(_FEWEST_IN_CELL / min(filter(None, shares[::2]))))
    if cases > _MOST_CASES:
        return []
    counts = [round(share * cases) for share in shares]
    counts[counts.index(max(counts))] += cases - sum(counts)
    hits, fitting = counts[0], counts[0] + counts[2]
    rows = [(notation.event, counts[:2]), (notation.opposite, counts[2:])]
    rows.append(("all", [fitting, cases - fitting]))
    cells = tuple((name, *(f"{n:,}" for n in (*each, sum(each)))) for name, each in rows)
    sentence = (
        f"Of {cases:,} cases, {about}{fitting:,} fit the evidence, and in {about}{hits:,} of those "
        f"{notation.conjunction} holds."
    )
    sides = (
        notation.p(notation.event, given=notation.evidence),
        Ratio(f"{hits:,}", f"{fitting:,}"),
    )
    grid = Grid(("", "fit", "do not fit", "all"), cells, 3)
    return [
        Step("As natural frequencies", (sentence, grid, Equation(sides, "≈" if about else "=")))
    ]


def _exact_population(shares: Sequence[float]) -> int | None:
    """A round number of cases in which every count is whole."""
    fractions = [Fraction(share).limit_denominator(_MOST_EXACT_CASES) for share in shares]
    if not all(
        math.isclose(fraction, share, rel_tol=1e-11, abs_tol=1e-15)
        and (fraction or at % 2 or not share)
        for at, (fraction, share) in enumerate(zip(fractions, shares, strict=True))
    ):
        return None
    least = math.lcm(10, *(fraction.denominator for fraction in fractions))
    decimal = [cases for cases in (100, 1000, _MOST_EXACT_CASES) if cases % least == 0]
    return min(decimal, default=least) if least <= _MOST_EXACT_CASES else None
