"""One question about a mixed network, as a discrete network with evidence.

Variables keep their positions, and the continuous ones become placeholders. A hidden variable
stands for the cell of each sum that meets a threshold, and each group's weights are a likelihood.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product

import numpy as np

from likely.arrays import Floats
from likely.continuous.groups import Form, Group, groups_of
from likely.continuous.likelihoods import with_weights
from likely.continuous.mixed import Mixed
from likely.continuous.quadrature import NotExact
from likely.continuous.shapes import EVERYWHERE, Point, Shape
from likely.continuous.statements import Claim, Measured, Statement
from likely.continuous.thresholds import SURE, Thresholds, cell_name
from likely.errors import ImpossibleEvidence, QueryError, TooLarge
from likely.inference.conflicts import impossible
from likely.inference.factors import factors_of
from likely.inference.findings import Becomes, Finding, Stated, findings_of, variables_of
from likely.inference.goals import Goal
from likely.inference.planning import remember
from likely.inference.queries import Context
from likely.language.linear import mentioned
from likely.language.syntax import Expression, spell
from likely.structure.descriptions import NetworkDescription
from likely.structure.graphs import reachable
from likely.structure.nodes import FormulaNode, LookupNode, Node, TableNode
from likely.structure.variables import BOOLEAN, Variable, Variables

Scope = tuple[int, ...]


class Reduction:
    """`propositions` may then be `rewritten`, and `quantities` have their `mixture`."""

    def __init__(
        self,
        mixed: Mixed,
        statements: Sequence[Statement],
        propositions: Sequence[Expression] = (),
        quantities: Sequence[Expression] = (),
        wanted: Iterable[int] = (),
    ) -> None:
        self.mixed, self.statements = mixed, statements
        variables = mixed.variables
        measured = [each for each in statements if isinstance(each, Measured)]
        self.known = mixed.constants | {each.variable: each.value for each in measured}
        self._is_torn = any(self.known[each.variable] != each.value for each in measured)
        self._claims = [each.expression for each in statements if isinstance(each, Claim)]
        named = {each.variable for each in measured}.union(
            wanted,
            *(mentioned(each, variables) for each in (*self._claims, *propositions, *quantities)),
            *(variables_of(each) for each in statements if isinstance(each, Stated)),
        )
        self.relevant = reachable(mixed.description.parents, named)
        self._formulas = {v: e for v, e in mixed.thresholds.items() if v in self.relevant}
        self.thresholds = Thresholds(variables, self.known)
        for claim in self._claims:
            self.thresholds.check_evidence(claim)
        for expression in (*self._claims, *propositions, *self._formulas.values()):
            self.thresholds.note(expression)
        forms = [form for each in quantities if (form := self.thresholds.linear(each)[0])]
        members = sorted(variable for variable in self.relevant if variable in mixed.laws)
        self.group_of = groups_of(mixed, members, self.known, [*self.thresholds.axes, *forms])
        self._cell_of: dict[Form, int] = {}
        for at, (form, axis) in enumerate(self.thresholds.axes.items(), len(variables) + 1):
            self.group_of[form[0][0]].axes.append(axis)
            self._cell_of[form] = at
        self.groups = list(dict.fromkeys(self.group_of.values()))
        for group in self.groups:
            group.settle()

    def scope(self, group: Group) -> Scope:
        return (*group.switches, *(self._cell_of[axis.form] for axis in group.axes if axis.cuts))

    @cached_property
    def _weights(self) -> dict[Scope, Floats]:
        weights: dict[Scope, Floats] = {(): np.zeros(1)}
        for group in self.groups:
            scope = self.scope(group)
            weights[scope] = weights.get(scope, 0.0) + group.log_weights()
        return weights

    @cached_property
    def carriers(self) -> dict[Scope, int]:
        """The variable whose states are the settings of each scope."""
        wide = [scope for scope in self._weights if len(scope) > 1]
        first = len(self.mixed.variables) + 1 + len(self._cell_of)
        single = {scope: scope[0] for scope in self._weights if len(scope) == 1}
        return single | {scope: at for at, scope in enumerate(wide, first)}

    @cached_property
    def prior(self) -> Context:
        """The discrete network, which depends on no number of the question."""
        formulas = tuple([(v, self.rewritten(e)) for v, e in self._formulas.items()])
        cells = tuple([2 * len(axis.cuts) + 1 for axis in self.thresholds.axes.values()])
        scopes = tuple([scope for scope in self.carriers if len(scope) > 1])
        return discrete_part(self.mixed, formulas, cells, scopes)

    def rewritten(self, expression: Expression) -> Expression:
        return self.thresholds.rewritten(expression)

    def findings(self, propositions: Iterable[Expression], *, asked: bool = False) -> list[Finding]:
        return [*findings_of(map(self.rewritten, propositions), self.prior.variables, asked=asked)]

    @cached_property
    def _plain(self) -> list[Finding]:
        stated = [each for each in self.statements if isinstance(each, Finding)]
        return stated + self.findings(self._claims)

    def weighed(self, more: Sequence[Finding] = ()) -> tuple[Context, float, float]:
        """The network under the evidence and `more`, with its log total in two parts.

        The first part can be huge, and is nearly always the same whatever `more` is.
        """
        weights = {variable: self._weights[scope] for scope, variable in self.carriers.items()}
        context, scale, total = with_weights(self.prior, [*self._plain, *more], weights)
        return context, scale, -math.inf if self._is_ruled_out else total

    @property
    def _is_ruled_out(self) -> bool:
        return self._is_torn or self._weights[()][0] == -math.inf

    @cached_property
    def revisions(self) -> list[Finding]:
        """Jeffrey's rule, as likelihoods."""
        wanted = [each for each in self.statements if isinstance(each, Becomes)]
        if not wanted:
            return []
        if not self.is_possible:
            raise self._conflict()
        context = self._unrevised[0]
        return context.with_given(context.findings, wanted)[len(context.findings) :]

    @cached_property
    def _unrevised(self) -> tuple[Context, float, float]:
        return self.weighed()

    @cached_property
    def _revised(self) -> tuple[Context, float, float]:
        if not self.is_possible:
            raise self._conflict()
        return self.weighed(self.revisions) if self.revisions else self._unrevised

    @property
    def is_possible(self) -> bool:
        return self._unrevised[2] > -math.inf

    @staticmethod
    def settled(mixed: Mixed, statements: Sequence[Statement]) -> list[Statement]:
        """The evidence, checked where that can be done exactly, and with Jeffrey's rule applied."""
        plain = [each for each in statements if not isinstance(each, Becomes)]
        try:
            reduction = Reduction(mixed, statements)
            reduction.check_possible()
            return [*plain, *reduction.revisions]
        except (NotExact, TooLarge):  # It still serves for estimates.
            if len(plain) < len(statements):
                raise
        return [*plain]

    @property
    def posterior(self) -> Context:
        return self._revised[0]

    @property
    def log_evidence(self) -> float:
        """The log probability of the evidence, or its log density where there are measurements."""
        cells = sum(math.log(2 * len(axis.cuts) + 1) for axis in self.thresholds.axes.values())
        return float(sum(self._revised[1:]) + self._weights[()][0] + cells)

    def check_possible(self) -> None:
        if (
            self.carriers
            or self._is_ruled_out
            or not all(isinstance(s, Measured) for s in self.statements)
        ):
            self._revised  # noqa: B018

    def _conflict(self) -> ImpossibleEvidence:
        def is_possible(some: Sequence[Statement]) -> bool:
            try:
                return Reduction(self.mixed, some).is_possible
            except QueryError:  # With less evidence there may be no exact method.
                return True

        suspects = [each for each in self.statements if not isinstance(each, Becomes)]
        error = impossible(suspects, is_possible)  # type: ignore[arg-type]
        for each in suspects:
            if isinstance(each, Measured) and error.findings == (each.text,):
                cause = f"`{each.text}` lies outside the support of every density of {each.name}"
                return ImpossibleEvidence(f"The evidence is impossible: {cause}.", error.findings)
        return error

    @cached_property
    def _log_settings(self) -> dict[Scope, Floats]:
        """The log posterior of each scope's settings."""
        self.check_possible()
        scopes = list(dict.fromkeys(self.scope(group) for group in self.groups if group.hidden))
        scopes = [scope for scope in scopes if scope]
        if not scopes:
            return {(): np.zeros(1)}
        goal = Goal(wanted=tuple([self.carriers[scope] for scope in scopes]))
        logs = self.posterior.query(goal).answer_in_logs(None)[1]
        ends = np.cumsum([len(self._weights[scope]) for scope in scopes])
        return {(): np.zeros(1), **dict(zip(scopes, np.split(logs, ends), strict=False))}

    def mixture(self, quantity: Expression) -> list[tuple[float, Shape]]:
        """The components of a quantity's posterior, each after its log weight."""
        (form, offset), settings = self.thresholds.linear(quantity), self._log_settings
        if not form:
            return [(0.0, Point(offset))]
        group = self.group_of[form[0][0]]
        if len(group.axes) > 1:
            pairs = list(product(*(axis.cells for axis in group.axes)))
            logs = settings[self.scope(group)].reshape(-1, len(pairs))
            return [
                (
                    float(logs[case, at]),
                    group.cases[case].side(form, (pairs[at][0], pairs[at][1]), offset),
                )
                for case, at in np.argwhere(logs > -math.inf).tolist()
            ]
        cells = group.axes[0].cells if group.axes else [EVERYWHERE]
        logs = settings[self.scope(group)].reshape(-1, len(cells))
        return [
            (float(logs[case, cell]), group.cases[case].shape(form, cells[cell], offset))
            for case, cell in np.argwhere(logs > -math.inf).tolist()
        ]


def discrete_part(
    mixed: Mixed,
    formulas: tuple[tuple[int, Expression], ...] = (),
    cells: tuple[int, ...] = (),
    scopes: tuple[Scope, ...] = (),
) -> Context:
    key, prepared = (formulas, cells, scopes), mixed.prepared
    context: Context = prepared.get(key) or remember(prepared, key, _discrete(mixed, *key))
    return context


def _discrete(
    mixed: Mixed,
    formulas: Sequence[tuple[int, Expression]],
    cells: Sequence[int],
    scopes: Sequence[Scope],
) -> Context:
    nodes: list[Node] = list(mixed.description.nodes)
    for position in (*mixed.laws, *mixed.thresholds):
        variable = mixed.variables[position]
        nodes[position] = _uniform(Variable(variable.name, variable.states or (0,)))
    nodes.append(TableNode(Variable(SURE, BOOLEAN), (), np.array([1.0, 0.0])))
    nodes += [_uniform(Variable(cell_name(at), tuple(range(n)))) for at, n in enumerate(cells)]
    variables = Variables([node.variable for node in nodes])
    for position, formula in formulas:
        used = [v for v in dict.fromkeys(mentioned(formula, variables)) if v not in mixed.laws]
        parents = [
            v for v in used if v >= len(mixed.variables) or v in mixed.description.parents[position]
        ]
        names = tuple([variables.names[parent] for parent in parents])
        nodes[position] = FormulaNode(variables[position], names, spell(formula))
    for at, scope in enumerate(scopes):
        shape = [len(variables.states[each]) for each in scope]
        carrier = Variable(f"·setting {at}", tuple(range(math.prod(shape))))
        names = tuple([variables.names[each] for each in scope])
        nodes.append(LookupNode(carrier, names, np.arange(math.prod(shape)).reshape(shape)))
    description = NetworkDescription(nodes)
    return Context(description.variables, factors_of(description))


def _uniform(variable: Variable) -> TableNode:
    return TableNode(variable, (), np.full(len(variable.states), 1 / len(variable.states)))
