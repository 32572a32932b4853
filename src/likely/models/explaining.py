"""The questions about an answer: how it comes about, and what matters to it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from likely.errors import QueryError
from likely.inference.distributions import Names, Subject
from likely.inference.findings import Given
from likely.inference.probabilities import Askable
from likely.models.causal import Causal
from likely.structure.descriptions import NetworkDescription

if TYPE_CHECKING:
    import polars as pl

    from likely.results.explanations import Explanation


class Explaining(Causal):
    __slots__ = ()

    def explain(self, question: Askable, given: Given = None) -> Explanation:
        """The working of an answer, to show as text, HTML or LaTeX."""
        from likely.analysis.working import explain

        return explain(self._context, self._source, question, given)

    def sensitivity(
        self,
        event: Askable,
        given: Given = None,
        *,
        threshold: float | None = None,
        top: int | None = None,
    ) -> pl.DataFrame:
        """The network's numbers, ranked by how fast each moves the event's probability.

        The rest of a number's row is scaled along. `at_0` and `at_1` are the answers with the
        number at 0 and at 1, and `crosses_at` is the value at which the answer is `threshold`.
        `top` keeps that many rows.
        """
        from likely.analysis.sensitivity import sensitivity

        network = self._source
        if not isinstance(network, NetworkDescription):
            raise QueryError(
                "`sensitivity` ranks the numbers of a network's tables. A joint table becomes a "
                "network with `factor`."
            )
        return sensitivity(self._context, network, event, given, threshold, top)

    def impacts(self, event: Askable, given: Given = None) -> pl.DataFrame:
        """The findings, ranked by how much each moved the event's probability.

        `alone` is the answer on that finding only, and `without` on all the others. `change` is
        what it then adds, and `bits` the base-2 logarithm of the factor that it puts on the odds.
        """
        from likely.analysis.information import impacts

        return impacts(self._context, event, given)

    def next_observations(
        self, target: Subject, given: Given = None, *, among: Names | None = None
    ) -> pl.DataFrame:
        """The variables still open, ranked by their mutual information with a variable or event.

        `share` is the part of the target's entropy that observing one would remove, on average.
        """
        from likely.analysis.information import next_observations

        return next_observations(self._context, target, given, among)

    def mutual_information(self, first: Names, second: Names, given: Given = None) -> float:
        """What two variables, events or lists of them tell about each other, in bits."""
        from likely.analysis.information import mutual_information

        return mutual_information(self._context, first, second, given)

    def entropy(self, *subjects: Subject, given: Given = None) -> float:
        """The entropy in bits of some variables together or, without names, of all."""
        from likely.analysis.information import entropy

        return entropy((self._context, self._source), subjects, given)

    def kl_divergence(self, other: Explaining, *subjects: Subject, given: Given = None) -> float:
        """KL(self || other) in bits, over some variables or, without names, over all.

        It is infinite if `other` rules out something that is possible here.
        """
        from likely.analysis.information import kl_divergence

        if not isinstance(other, Explaining):
            raise QueryError(f"`kl_divergence` compares two models; found {type(other).__name__}.")
        sources = (self._context, self._source), (other._context, other._source)
        return kl_divergence(*sources, subjects, given)
