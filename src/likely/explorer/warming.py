"""Loading the kernels before the first click, which would otherwise wait for them."""

from __future__ import annotations

import time
from contextlib import suppress
from itertools import cycle, islice

import likely as lk
from likely.explorer import answers
from likely.explorer.schemas import Findings

_CLICKS = 50  # A kernel runs as plain Python until it has been called nearly this often.
_SECONDS = 2.0


def warm_up(model: lk.Model) -> None:
    deadline = time.monotonic() + _SECONDS
    for name in islice(cycle(model.variables), _CLICKS):
        findings = Findings(evidence={name: model.states(name)[0]})
        with suppress(lk.LikelyError):
            answers.marginals(model, findings)
            answers.likelihood(model, findings)
        if time.monotonic() > deadline:
            return
