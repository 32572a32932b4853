"""Partial beliefs: the probabilities of a few propositions, and nothing else."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any

from likely.errors import ModelError, listing
from likely.inference.coherence.assessments import Assessment, assessment_of, variables_of
from likely.inference.coherence.entropy import most_even
from likely.inference.coherence.questions import Believed
from likely.inference.findings import Given
from likely.inference.probabilities import Askable
from likely.models.joint import Joint, joint_of
from likely.models.markov import MarkovNetwork
from likely.results.bets import DutchBook
from likely.results.bounds import Bounds
from likely.structure.variables import State

_JOINT_WORLDS = 2**16


class Beliefs:
    """Probabilities or ranges of any propositions: `Beliefs({"a": 0.7, "b | a": (0.8, 0.9)})`.

    They come as a dict, a list of pairs, or a frame or table file of two columns. No independence
    is assumed. A bare name is true or false. A name that is compared with states has those, and one
    more for anything else, unless `states` lists them.
    """

    __slots__ = ("_believed",)

    def __init__(self, beliefs: Any, states: Mapping[str, Iterable[Any]] | None = None) -> None:
        assessments = _assessments(beliefs)
        if not isinstance(states, Mapping | None):
            raise ModelError(f"`states` is a dict of each name to its states, found {states!r}.")
        variables = variables_of(assessments, states or {})
        if not assessments or not len(variables):
            raise ModelError("There must be at least one belief about a variable.")
        self._believed = Believed(variables, assessments)

    @property
    def variables(self) -> tuple[str, ...]:
        return self._believed.variables.names

    def states(self, name: str) -> tuple[State, ...]:
        return self._believed.variables.named(name).states

    @property
    def coherent(self) -> bool:
        """Whether the beliefs can all be held, so that no bets at their prices are sure to lose."""
        return self._believed.is_coherent

    def conflict(self) -> tuple[str, ...]:
        """Beliefs that are incoherent together, but not without any one. Empty if coherent."""
        book = self.dutch_book()
        return tuple([bet.belief for bet in book.bets]) if book else ()

    def dutch_book(self) -> DutchBook | None:
        """Bets on the beliefs of `conflict` that are sure to lose. None if coherent."""
        return self._believed.dutch_book

    def bounds(self, event: Askable, given: Given = None) -> Bounds:
        """The least and greatest probability of an event among the distributions that fit.

        Those that rule the evidence out do not count.
        """
        return self._believed.bounds(event, given)

    def maximum_entropy(self) -> Joint | MarkovNetwork:
        """The most even distribution that fits: a `Joint`, or for many worlds a Markov network."""
        believed = self._believed
        believed.check_coherent()
        model = MarkovNetwork._from(most_even(believed))
        is_small = math.prod(map(len, believed.variables.states)) <= _JOINT_WORLDS
        return joint_of(model, self.variables) if is_small else model

    def __reduce__(self) -> tuple[Any, ...]:
        pairs = [(each.text, (each.lower, each.upper)) for each in self._believed.assessments]
        return Beliefs, (pairs, {name: self.states(name) for name in self.variables})

    def __repr__(self) -> str:
        return f"<Beliefs about {listing(self.variables, 8)}>"


def _assessments(beliefs: Any) -> list[Assessment]:
    if isinstance(beliefs, str | PathLike) or hasattr(beliefs, "columns"):
        from likely.formats.tables.beliefs import read_beliefs

        return read_beliefs(beliefs, assessment_of)
    pairs = list(beliefs.items()) if hasattr(beliefs, "items") else beliefs
    if not isinstance(pairs, list | tuple) or not all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs
    ):
        raise ModelError(
            "Beliefs are a dict of proposition to probability, a list of such pairs or a table; "
            f"found {beliefs!r}."
        )
    return [assessment_of(*pair) for pair in pairs]
