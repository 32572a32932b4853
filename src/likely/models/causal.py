"""The questions about causes. Only a network, with or without evidence, answers them."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from likely.analysis.counterfactuals import counterfactual
from likely.analysis.identification import Study
from likely.arrays import Floats
from likely.errors import QueryError, listing
from likely.inference.deciding import with_replaced
from likely.inference.distributions import Names, Subject, expectation, positions_of, subjects_of
from likely.inference.findings import Given
from likely.inference.interventions import (
    NO_CAUSES,
    Settings,
    acting,
    certainty,
    check_unaffected,
    intervened,
    settings_of_text,
)
from likely.inference.probabilities import Askable
from likely.inference.queries import Context
from likely.language.events import Event
from likely.models.ranges import has_ranges, ranged_node
from likely.models.rows import row_of, table_of
from likely.models.specs import Cpt
from likely.structure.descriptions import Description, NetworkDescription
from likely.structure.distributions import checked_distributions
from likely.structure.nodes import RangedNode, TableNode
from likely.structure.ranges import no_single_answer
from likely.structure.variables import Variable, Variables

Action = str | Event | Mapping[Any, Any]


class Causal:
    __slots__ = ()

    if TYPE_CHECKING:
        _context: Context

        @property
        def _source(self) -> Description: ...

        def _with_source(self, description: Any) -> Self: ...

    @property
    def _network(self) -> NetworkDescription:
        source = self._source
        if not isinstance(source, NetworkDescription):
            raise QueryError(NO_CAUSES)
        return source

    def do(self, action: Action) -> Self:
        """The network in which some variables are cut from their causes.

        `do({"x": "yes"})` or `do("x = yes")` sets a state. A dict of state to probability in its
        place imposes that distribution, and a `cpt` a new dependence on other variables.
        """
        network = self._network
        replaced = mechanisms(action, network.variables)
        check_unaffected(self._context, replaced)
        return self._with_source(with_replaced(network, replaced))

    def average_effect(
        self, outcome: Subject, do: Action, versus: Action | None = None, given: Given = None
    ) -> float:
        """The outcome's probability or mean under one intervention, less that under another.

        `versus` may be left out where `do` sets one variable of two states. `given` narrows the
        population, and so must be something that the intervention cannot change.
        """
        variables = self._network.variables
        treated = _settings(do, variables)
        control = _opposite(treated, variables) if versus is None else _settings(versus, variables)
        context, asked, given = acting(self._context, [outcome], given)
        question = subjects_of(variables, asked)
        if len(question.subjects) > 1:
            raise QueryError("An effect has one outcome; found a list. Join events with `and`.")
        if question.conditions or given is not None:
            context = context.given([given, *map(Event, question.conditions)])
        first, second = (
            expectation(intervened(context, settings), Event(question.subjects[0]), None)
            for settings in (treated, control)
        )
        return first - second

    def counterfactual(self, event: Askable, do: Action, given: Given = None) -> float:
        """The probability that the event would have held under `do`, having seen the evidence.

        Raises `QueryError` where the tables alone do not fix the answer.
        """
        network = self._network
        rows: dict[int, Floats] = {}
        for position, node in mechanisms(do, network.variables).items():
            if isinstance(node, RangedNode):
                raise no_single_answer()
            if node.parents:
                raise QueryError("A counterfactual's `do` takes states or distributions, no `cpt`.")
            what = f"The distribution imposed on {node.variable.name}"
            (rows[position],) = checked_distributions([node.table], lambda *_: what)  # noqa: B023
        return counterfactual(self._context, network, event, rows, given)

    def identifiable(self, cause: Names, outcome: Names, hidden: Names = ()) -> bool:
        """Whether data on all but the hidden variables fix P(outcome | do(cause))."""
        return self._study(cause, outcome, hidden).is_identifiable()

    def back_door_sets(
        self, cause: Names, outcome: Names, hidden: Names = (), most: int = 20
    ) -> list[tuple[str, ...]]:
        """Minimal sets to adjust for. `[()]` means that none is needed, and `[]` that none does."""
        found = islice(self._study(cause, outcome, hidden).back_door_sets(), max(most, 1))
        return sorted(map(self._named, found), key=len)

    def front_door_set(
        self, cause: Names, outcome: Names, hidden: Names = ()
    ) -> tuple[str, ...] | None:
        """A minimal set of mediators that meets the front-door criterion, if there is one."""
        found = self._study(cause, outcome, hidden).front_door_set()
        return None if found is None else self._named(found)

    def _named(self, positions: set[int] | frozenset[int]) -> tuple[str, ...]:
        return tuple(self._context.variables.names[position] for position in sorted(positions))

    def _study(self, cause: Names, outcome: Names, hidden: Names) -> Study:
        network = self._network
        if self._context.findings:
            raise QueryError("Evidence plays no part in identification; ask the model's `prior`.")
        x, y, unseen = (set(positions_of(network.variables, n)) for n in (cause, outcome, hidden))
        if not x or not y:
            raise QueryError("Name at least one cause and one outcome.")
        if twice := x & y | (x | y) & unseen:
            raise QueryError(
                "Each variable is at most one of cause, outcome and hidden; found "
                f"{listing(self._named(twice))} twice."
            )
        return Study(network.parents, x, y, unseen)


def mechanisms(action: Action, variables: Variables) -> dict[int, TableNode | RangedNode]:
    """The node that takes the place of each variable acted on."""
    if not isinstance(action, Mapping):
        action = named_states(_settings(action, variables), variables)
    nodes: dict[int, TableNode | RangedNode] = {}
    for name, imposed in action.items():
        position = variables.index(name)
        variable = variables[position]
        if position in nodes:
            raise QueryError(f"`do` names {variable.name} twice.")
        parents = []
        if isinstance(imposed, Cpt):
            parents = [variables.named(parent) for parent in imposed.parents]
            if imposed.states is not None and imposed.states != variable.states:
                raise QueryError(f"The states of {variable.name} are {listing(variable.states)}.")
        build = partial(_mechanism, variable, parents)
        is_ranged = isinstance(imposed, Cpt | Mapping) and has_ranges(imposed)
        nodes[position] = ranged_node(imposed, parents, build) if is_ranged else build(imposed)
    return nodes


def _mechanism(variable: Variable, parents: list[Variable], imposed: object) -> TableNode:
    if isinstance(imposed, Cpt):
        table = table_of(variable, parents, imposed.rows)
    elif isinstance(imposed, Mapping):
        table = np.array(row_of(variable, imposed, f"The intervention on {variable.name}"))
    else:
        table = certainty(len(variable.states), variable.index(imposed))
    return TableNode(variable, tuple(parent.name for parent in parents), table)


def named_states(settings: Settings, variables: Variables) -> dict[str, Any]:
    return {variables.names[v]: variables.states[v][state] for v, state in settings.items()}


def _settings(action: Action, variables: Variables) -> Settings:
    if isinstance(action, str | Event):
        return settings_of_text(action, variables)
    if not isinstance(action, Mapping):
        raise QueryError(f"`do` takes text or a dict of variable to state; found {action!r}.")
    return {variables.index(n): variables.named(n).index(state) for n, state in action.items()}


def _opposite(settings: Settings, variables: Variables) -> Settings:
    if len(settings) != 1 or len(variables[min(settings)].states) != 2:
        raise QueryError(
            "Say with `versus` what to compare the intervention with. It can be left out only for "
            "one variable with two states."
        )
    return {position: 1 - state for position, state in settings.items()}
