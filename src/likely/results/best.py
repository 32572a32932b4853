"""A most probable setting."""

from __future__ import annotations

import math
from dataclasses import dataclass

from likely.engine.sweep import TINY
from likely.structure.variables import State
from likely.views.text import log_number


@dataclass(frozen=True, repr=False)
class MostLikely:
    """A state for each variable asked about, and the setting's probability given the evidence."""

    assignment: dict[str, State]
    log_probability: float

    @property
    def probability(self) -> float:
        return max(math.exp(self.log_probability), TINY)

    def _repr_html_(self) -> str:
        from likely.views.notebook import setting_html

        return setting_html(self.assignment, log_number(self.probability, self.log_probability))

    def __repr__(self) -> str:
        return f"MostLikely({self.assignment!r}, probability={self.probability:.6g})"
