"""Jeffrey's rule, as the likelihoods that bring about the stated distributions.

Several distributions are met all at once, by iterative proportional fitting, so their order does
not matter.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np

from likely.arrays import Floats
from likely.errors import ImpossibleEvidence, listing
from likely.inference.findings import Becomes, Finding, Weighs
from likely.structure.variables import Variables

_MOST_ROUNDS = 2000
_SETTLED = 1e-13


def as_likelihoods(
    revisions: Sequence[Becomes],
    log_marginal: Callable[[int, Sequence[Finding]], Floats],
    variables: Variables,
) -> list[Weighs]:
    """`log_marginal(variable, findings)` is the distribution under these and all other findings."""
    fitted = [Weighs(r.text, r.variable, np.zeros(len(r.distribution))) for r in revisions]
    texts = [revision.text for revision in revisions]
    last_change = math.inf
    for _ in range(_MOST_ROUNDS):
        change = 0.0
        for at, revision in enumerate(revisions):
            logs, wanted = log_marginal(revision.variable, fitted), revision.distribution > 0
            if (ruled_out := wanted & (logs == -math.inf)).any():
                variable = variables[revision.variable]
                raise ImpossibleEvidence(
                    f"The evidence is impossible: `{revision.text}` gives weight to {variable.name}"
                    f" = {variable.states[ruled_out.argmax()]}, which is ruled out.",
                    texts,
                )
            step = np.full(len(logs), -math.inf)
            step[wanted] = np.log(revision.distribution[wanted]) - logs[wanted]
            change = max(change, float(np.abs(step[wanted]).max()))
            fitted[at] = Weighs(revision.text, revision.variable, fitted[at].logs + step)
        # Rounding may stop the change from falling any further.
        if len(revisions) <= 1 or change < _SETTLED or last_change <= change < 1e3 * _SETTLED:
            return fitted
        last_change = change
    raise ImpossibleEvidence(
        f"No revision of the model was found that meets all of {listing(texts)}. They conflict, or "
        "nearly so. To apply them in turn instead, chain calls of `given`.",
        texts,
    )
