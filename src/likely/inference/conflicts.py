"""Name the findings that make evidence impossible."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from likely.errors import ImpossibleEvidence, TooLarge, listing
from likely.inference.findings import Finding

Possible = Callable[[Sequence[Finding]], bool]


def impossible(findings: Sequence[Finding], is_possible: Possible) -> ImpossibleEvidence:
    """An error that names a set of findings which conflict, and none of which can be left out."""
    try:
        if not is_possible([]):
            return ImpossibleEvidence("The model gives every world a weight of zero.")
        texts = [finding.text for finding in _conflict([], list(findings), is_possible, False)]
    except TooLarge:  # Fewer findings slice less away.
        texts = [finding.text for finding in findings]
    if len(texts) == 1:
        return ImpossibleEvidence(f"The evidence is impossible: `{texts[0]}` never holds.", texts)
    return ImpossibleEvidence(
        f"The evidence is impossible: these findings conflict: {listing(f'`{t}`' for t in texts)}.",
        texts,
    )


def _conflict(
    settled: list[Finding], suspects: list[Finding], is_possible: Possible, recheck: bool
) -> list[Finding]:
    """Junker's QuickXplain: the fewest suspects that conflict with the settled findings."""
    if recheck and not is_possible(settled):
        return []
    if len(suspects) <= 1:
        return suspects
    first, second = suspects[: len(suspects) // 2], suspects[len(suspects) // 2 :]
    from_second = _conflict(settled + first, second, is_possible, True)
    return _conflict(settled + from_second, first, is_possible, bool(from_second)) + from_second
