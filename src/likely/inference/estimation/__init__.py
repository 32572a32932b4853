"""The probability of an event by importance sampling, for models beyond exact reach."""

from __future__ import annotations

from contextlib import suppress
from numbers import Integral

from likely.errors import QueryError, TooLarge, warn
from likely.inference.estimation.methods import Estimator, quick_exact_limits
from likely.inference.estimation.runs import Effort
from likely.inference.findings import Becomes, Given, read_findings
from likely.inference.probabilities import Askable, event_and_conditions
from likely.inference.queries import Context
from likely.inference.sampling import seed_sequence
from likely.language.binding import Compound
from likely.resources import current_limits, describe_bytes
from likely.results.estimates import Estimate

_BYTES_PER_SAMPLE = 80


def estimate(
    context: Context,
    asked: Askable,
    given: Given,
    seed: int | None,
    samples: int | None,
    max_entries: int | None,
) -> Estimate:
    effort = Effort(
        _checked("samples", samples, 2),
        _checked("max_entries", max_entries, 1),
        seed_sequence(seed),
    )
    needed = _BYTES_PER_SAMPLE * (effort.samples or 0)
    if needed > (room := current_limits().memory_for(needed)):
        raise TooLarge(
            f"{samples:,} samples need {describe_bytes(needed)}, and the limit is "
            f"{describe_bytes(room)}."
        )
    parts, conditions = event_and_conditions(context, asked)
    read = read_findings(given, context.variables)
    revisions = [finding for finding in read if isinstance(finding, Becomes)]
    findings = [*context.findings, *conditions, *(f for f in read if not isinstance(f, Becomes))]
    if revisions:
        with suppress(TooLarge), quick_exact_limits():
            findings, revisions = context.with_given([*context.findings, *conditions], given), []
    event = Compound("and", tuple([part.proposition for part in parts]))
    estimator = Estimator(context, event, findings, effort)
    found = estimator.counted(revisions) if revisions else estimator.best()
    if found.doubt:
        warn(
            f"The estimate cannot be trusted: {found.doubt}. Try more `samples`, or a larger "
            "`max_entries`."
        )
    return found


def _checked(name: str, number: object, least: int) -> int | None:
    if number is None:
        return None
    if not isinstance(number, Integral) or int(number) < least:
        raise QueryError(f"`{name}` is a whole number, {least} or more; found {number!r}.")
    return int(number)
