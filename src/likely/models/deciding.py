"""The methods of a network with decisions and utilities."""

from __future__ import annotations

from itertools import product
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from likely.arrays import Floats
from likely.errors import ModelError, QueryError, listing, suggestion
from likely.inference.distributions import Subject, positions_of
from likely.inference.findings import Given
from likely.inference.interventions import acting_on_given
from likely.inference.queries import Context
from likely.models.described import Described
from likely.models.rows import complement, table_of, variable_of_rows
from likely.models.specs import Utility
from likely.structure.descriptions import NetworkDescription, describe_setting
from likely.structure.distributions import checked_distributions
from likely.structure.variables import Variable

if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from likely.results.solutions import Solution


class Deciding(Described[NetworkDescription]):
    __slots__ = ()

    @property
    def decisions(self) -> tuple[str, ...]:
        """The variables that are decisions, each after those that lead to it."""
        return tuple([self.variables[position] for position in self._description.decisions])

    @property
    def utilities(self) -> tuple[str, ...]:
        """The names of the utilities, which are not among the variables."""
        return tuple([utility.name for utility in self._description.utilities])

    def utility(self, name: str) -> Utility:
        """A utility's `parents`, its `values` keyed by their states, and its `weight`."""
        if name not in self.utilities:
            hint = suggestion(name, self.utilities) or f" There are: {listing(self.utilities)}."
            raise QueryError(f"There is no utility {name!r}.{hint * bool(self.utilities)}")
        node = self._description.utilities[self.utilities.index(name)]
        states = [self.states(parent) for parent in node.parents]
        keys = states[0] if len(states) == 1 else product(*states)
        values = dict(zip(keys, node.table.ravel().tolist(), strict=True))
        return Utility(node.parents, values, node.weight)

    def solve(self, given: Given = None, *, recall: bool = True) -> Solution:
        """The policies with the highest expected utility.

        `given` is what is known before any open decision is made, with the options already taken.
        Without `recall`, a decision knows its parents and remembers nothing else.
        """
        from likely.analysis.decisions.questions import solve

        return solve(self._description, self._knowing(given), self._from, recall=recall)

    def value_of_information(
        self,
        variable: Subject | Sequence[Subject],
        decision: str | None = None,
        given: Given = None,
        *,
        reliability: float | Mapping[Any, Any] | None = None,
        recall: bool = True,
    ) -> float:
        """How much the expected utility rises if a variable, or several, is seen before a decision.

        Without a decision, it is seen before all of them. With `reliability`, only a report of it
        is seen: one that is right with that chance and otherwise names any other state, or one
        with the rows of a `cpt`, from each state to the chances of the readings.
        """
        from likely.analysis.decisions.questions import value_of_information

        variables = self._description.variables
        learnt = list(dict.fromkeys(positions_of(variables, variable)))
        if not learnt or (len(learnt) > 1 and reliability is not None):
            raise QueryError("Name the variable to be learnt. A `reliability` is for a single one.")
        report = None if reliability is None else _report(variables[learnt[0]], reliability)
        before = None if decision is None else variables.index(decision)
        context = self._knowing(given)
        return value_of_information(
            self._description, context, learnt, report, before, recall=recall
        )

    def _knowing(self, given: Given) -> Context:
        if given is None:
            return self._context
        context, given = acting_on_given(self._context, given)
        return context.given(given)


def _report(variable: Variable, reliability: Any) -> Floats:
    """The chance of each reading in each state."""
    count = len(variable.states)
    if isinstance(reliability, Real) and 0 <= (right := float(reliability)) <= 1:
        wrong = complement(right) / max(count - 1, 1)
        return np.where(np.eye(count, dtype=bool), right if count > 1 else 1.0, wrong)
    if not hasattr(reliability, "items"):
        raise QueryError(
            "A reliability is a number from 0 to 1, or a dict of each state to the chances of the "
            f"readings; found {reliability!r}."
        )
    try:
        table = table_of(variable_of_rows("the report", reliability, None), [variable], reliability)
        (table,) = checked_distributions(
            [table], lambda _, row: f"The report for {describe_setting([variable], row)}"
        )
    except ModelError as error:
        raise QueryError(str(error)) from None
    return table
