"""How the working writes probabilities and numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from likely.analysis.questions import Case
from likely.language.syntax import spell_name, spell_state
from likely.views.text import log_number, number

_LONGEST_IN_FORMULA = 40
_LONGEST_IN_HEADING = 120
_LOOSE = re.compile(" (or|xor|implies|iff) ")


class Notation:
    """`event` and `evidence` are written out where they are short, and otherwise named so."""

    def __init__(self, case: Case, asked: Sequence[str]) -> None:
        self._variables = case.context.variables
        self.actions = [self.setting(*each) for each in case.settings.items()]
        self.event = _brief(asked, "event", _LONGEST_IN_FORMULA) or "true"
        self.conjunction = self.event  # Commas mean `and` only outside brackets.
        if len(asked) > 1 and self.event != "event":
            self.conjunction = " and ".join(f"({p})" if _LOOSE.search(p) else p for p in asked)
        self.evidence = _brief([f.text for f in case.stated], "evidence", _LONGEST_IN_FORMULA)
        self._done = f"do({_brief(self.actions, '...', 60)})" if self.actions else ""
        self.asked = ", ".join(asked)
        known = _brief([f.text for f in case.stated], "evidence", _LONGEST_IN_HEADING)
        self.question = self.p(_brief(asked, "event", _LONGEST_IN_HEADING) or "true", given=known)

    @property
    def opposite(self) -> str:
        if re.fullmatch(r"(not )?\w+", self.event):
            return self.event[4:] if self.event.startswith("not ") else f"not {self.event}"
        return f"not ({self.conjunction})"

    def setting(self, position: int, state: int) -> str:
        variable = self._variables[position]
        return f"{spell_name(variable.name)} = {spell_state(variable.states[state])}"

    def p(self, *of: str, given: str | Sequence[str] = ()) -> str:
        """`P(of | given)`, under the question's interventions. Empty parts are left out."""
        known = [self._done, *([given] if isinstance(given, str) else given)]
        sides = [", ".join(filter(None, side)) for side in (of, known)]
        return f"P({' | '.join(filter(None, sides))})"


def _brief(parts: Sequence[str], name: str, longest: int) -> str:
    text = ", ".join(parts)
    return text if len(text) <= longest else name


def from_log(log: float) -> str:
    """A number of any size, from its logarithm."""
    if math.isinf(log):
        return "0" if log < 0 else "∞"
    return log_number(0.0, log) if abs(log) > 690 else number(math.exp(log))
