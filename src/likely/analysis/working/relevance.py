"""Which of a model's tables and findings an answer needs, and why the others fall away."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from functools import partial
from typing import NamedTuple

from likely.analysis.questions import Case, observation
from likely.analysis.working.notation import Notation
from likely.errors import listing
from likely.inference.findings import Finding, variables_of
from likely.language.syntax import spell_name
from likely.structure.descriptions import Description, JointDescription, NetworkDescription
from likely.structure.graphs import reachable
from likely.views.documents import Block, Equation, Grid, Step

_MOST_LISTED = 20
_listing = partial(listing, most=_MOST_LISTED)


class Factor(NamedTuple):
    """`source` is the position of a network's node, or of a Markov network's potential."""

    source: int
    scope: tuple[int, ...]


class Relevance:
    """`factors` are those that do not sum to 1. Of them, the `needed` ones do not cancel either."""

    def __init__(self, case: Case, description: Description, targets: Set[int]) -> None:
        self.description, self._case, self._targets = description, case, targets
        self._names = case.context.variables.names
        self._seen = {variable for finding in case.findings for variable in variables_of(finding)}
        self.fixed = dict(filter(None, map(observation, case.findings))) | case.settings
        self.ancestors: Set[int] = set(range(len(self._names)))
        if isinstance(description, NetworkDescription):
            roots = {*case.settings, *description.decisions}
            parents = [() if v in roots else each for v, each in enumerate(description.parents)]
            self.ancestors = reachable(parents, {*targets, *self._seen})
            kept = [v for v in description.order if v in self.ancestors and v not in case.settings]
            self.factors = [Factor(v, (*parents[v], v)) for v in kept]
        else:
            self.factors = [Factor(*each) for each in enumerate(case.context.factors.scopes)]
        self._joined = self._joined_to_targets()
        self.needed = [factor for factor in self.factors if self._joined.intersection(factor.scope)]
        self._involved = set(targets)
        for scope in (*(f.scope for f in self.needed), *map(variables_of, case.findings)):
            self._involved.update(scope if self._joined.intersection(scope) else ())
        # With an open decision among the causes, the answer may be fixed while the prior is not.
        self.awaits_decisions = bool(case.context.factors.decisions.keys() & self.ancestors)

    def _joined_to_targets(self) -> set[int]:
        """The open variables that tables and findings link to the targets."""
        count = len(self._names)
        scopes = [*(f.scope for f in self.factors), *map(variables_of, self._case.findings)]
        graph: list[list[int]] = [[] for _ in range(count)]
        for scope in scopes:
            graph.append([variable for variable in scope if variable not in self.fixed])
            for variable in graph[-1]:
                graph[variable].append(len(graph) - 1)
        return {
            node for node in reachable(graph, self._targets - self.fixed.keys()) if node < count
        }

    def matters(self, finding: Finding) -> bool:
        return bool(variables_of(finding) & self._involved)

    def steps(self, notation: Notation, *, in_full: bool) -> list[Step]:
        """`in_full` keeps the factors that cancel, as a table of worlds does."""
        factors = self.factors if in_full else self.needed
        summed = {v for factor in factors for v in factor.scope} - self._targets - self.fixed.keys()
        steps = [self._roles(notation, summed)]
        if not isinstance(self.description, JointDescription):
            steps.append(self._factorisation(notation, factors, summed, in_full))
        reasons = self._reasons(in_full)
        return [*steps, Step("What does not matter", tuple(reasons))] if reasons else steps

    def _roles(self, notation: Notation, summed: Iterable[int]) -> Step:
        asked = notation.asked if len(notation.asked) < 500 else self._listed(self._targets)
        rows = [
            ("event" if notation.event == "event" else "asked", asked),
            ("set", _listing(notation.actions)),
            ("evidence", _listing(finding.text for finding in self._case.stated) or "none"),
            ("hidden", self._listed(summed) or "none"),
        ]
        return Step("The question", (Grid((), tuple(row for row in rows if row[1])),))

    def _factorisation(
        self, notation: Notation, factors: Sequence[Factor], summed: Set[int], in_full: bool
    ) -> Step:
        if not factors:
            return Step("Factorise", ("No table is needed: what is known settles the question.",))
        is_network = isinstance(self.description, NetworkDescription)
        lead = "Each potential gives one factor."
        if is_network:
            lead = (
                "By the chain rule, each variable gives one factor: its table, given its parents."
            )
        if notation.actions:
            lead += " A variable that is set has none, since it is cut from its causes."
        terms = [self._factor(factor.scope, is_network) for factor in factors[:_MOST_LISTED]]
        if len(factors) > _MOST_LISTED:
            terms.append(f"... ({len(factors):,} factors in all)")
        if summed:
            lead += " The sum is over the hidden variables."
        product = " ".join(["Σ", *terms] if summed else terms)
        asked = listing((spell_name(self._names[v]) for v in sorted(self._targets)), 6)
        if in_full and is_network and self._all_exact:
            equation = Equation((notation.p(asked, notation.evidence), product))
        else:
            lead += "" if self._all_exact else " Each world is weighed by its fit to the evidence."
            equation = Equation((notation.p(asked, given=notation.evidence), product), "∝")
        return Step("Factorise", (lead, equation))

    @property
    def _all_exact(self) -> bool:
        return all(map(observation, self._case.findings))

    def _factor(self, scope: Sequence[int], is_network: bool) -> str:
        names = [spell_name(self._names[variable]) for variable in scope]
        if not is_network:
            return f"f({listing(names)})"
        return f"P({names[-1]} | {listing(names[:-1])})" if names[1:] else f"P({names[0]})"

    def _reasons(self, in_full: bool) -> list[Block]:
        reasons: list[Block] = []
        barren = set(range(len(self._names))) - self.ancestors - self._case.settings.keys()
        if barren:
            reasons.append(
                "These lead neither to the question nor to the evidence, so their tables sum to 1: "
                f"{self._listed(barren)}."
            )
        cut_off = self.ancestors - self._involved - self._seen - self.fixed.keys()
        if cut_off and not in_full:
            reasons.append(
                "No open path joins these to the question, so their tables cancel in normalising: "
                f"{self._listed(cut_off)}."
            )
        if idle := [finding.text for finding in self._case.findings if not self.matters(finding)]:
            reasons.append(
                "Given the rest of the evidence, no open path joins these findings to the "
                f"question, so they change nothing: {_listing(idle)}."
            )
        return reasons

    def _listed(self, variables: Iterable[int]) -> str:
        return _listing(self._names[variable] for variable in sorted(variables))
