"""A model's graph, with its beliefs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from likely.errors import QueryError, TooLarge
from likely.inference.findings import Given, variables_of
from likely.inference.interventions import settings_in
from likely.plots.cards import Card, Row, rows_of
from likely.plots.graphs import Graph
from likely.structure.descriptions import JointDescription, MarkovDescription
from likely.views.layout import MAX_NODES, Arc
from likely.views.policies import amount


def graph_of(model: Any, around: Sequence[str] = (), given: Given = None, *, bars: bool) -> Graph:
    """The whole graph, or the part that touches the variables `around`."""
    if isinstance(model._source, JointDescription):
        raise QueryError("A joint table has no graph. Draw the network that `factor()` gives.")
    known, context = model.given(given), model._under(given)
    source = known._source
    names, arcs = _nodes_and_arcs(source)
    kept = _near([context.variables.index(name) for name in around], arcs) or range(len(names))
    if len(kept) > MAX_NODES:
        raise TooLarge(
            f"A picture holds at most {MAX_NODES:,} nodes, and this has {len(kept):,}. Name the "
            "variables whose neighbours you want to see."
        )
    settings = settings_in(context)
    tags = {node: "given" for finding in context.findings for node in variables_of(finding)}
    tags |= dict.fromkeys(settings, "do")
    notes = [f"Given {text}"] if (text := conditions_text(context)) else []
    cards = [Card(names[node], _role(source, node), tag=tags.get(node, "")) for node in kept]
    if bars:
        cards = _with_beliefs(known, cards, notes)
    if len(kept) < len(names):
        notes.append(f"{len(kept):,} of {len(names):,} nodes")
    place = {node: at for at, node in enumerate(kept)}
    saved = [source.notes.variables.get(card.name) for card in cards]
    return Graph(
        cards,
        [(place[a], place[b]) for a, b in arcs if a in place and b in place],
        [annotation.position if annotation else None for annotation in saved],
        notes,
        directed=not isinstance(source, MarkovDescription),
    )


def conditions_text(context: Any) -> str:
    """The interventions and findings that hold in a context."""
    variables = context.variables
    actions = [
        f"do({variables[node].name} = {variables[node].states[state]})"
        for node, state in settings_in(context).items()
    ]
    return ", ".join([*actions, *[finding.text for finding in context.findings]])


def _nodes_and_arcs(source: Any) -> tuple[list[str], list[Arc]]:
    """The variables, then the utilities."""
    at = source.variables.positions
    if isinstance(source, MarkovDescription):
        scopes = [sorted(at[name] for name in each.scope) for each in source.potentials]
        pairs = {pair for scope in scopes for pair in combinations(scope, 2)}
        return list(source.variables.names), sorted(pairs)
    families = [*source.parents, *[[at[p] for p in each.parents] for each in source.utilities]]
    arcs = [(parent, child) for child, parents in enumerate(families) for parent in parents]
    return [*source.variables.names, *[each.name for each in source.utilities]], arcs


def _near(nodes: Sequence[int], arcs: Sequence[Arc]) -> list[int]:
    chosen = set(nodes)
    return sorted(chosen.union(*[arc for arc in arcs if not chosen.isdisjoint(arc)]))


def _role(source: Any, node: int) -> Any:
    if node >= len(source.variables):
        return "utility"
    return "decision" if node in getattr(source, "decisions", ()) else "chance"


def _with_beliefs(known: Any, cards: list[Card], notes: list[str]) -> list[Card]:
    source = known._source
    utilities = {utility.name: utility for utility in getattr(source, "utilities", ())}
    if getattr(source, "decisions", ()):
        if not utilities:
            return cards
        solution = known.solve()
        best = "best" if solution.exact else "locally best"
        way = f"With the {best} policies, the" if solution.policies else "The"
        notes.append(f"{way} expected utility is {amount(solution.expected_utility)}")
        known = solution.network.given(known._context.findings)
    marginals = known.marginals()
    return [
        replace(card, rows=_expected(known, utilities[card.name]))
        if card.role == "utility"
        else replace(card, rows=_belief(marginals[card.name]))
        for card in cards
    ]


def _belief(marginal: Any) -> list[Row]:
    if hasattr(marginal, "pdf"):
        return [(f"mean {marginal.mean:.4g}", None), (f"sd {marginal.sd:.4g}", None)]
    return rows_of(marginal.states(), marginal.to_numpy())


def _expected(known: Any, utility: Any) -> list[Row]:
    chances = known.dist(*utility.parents).to_numpy() if utility.parents else 1.0
    return [(amount(utility.weight * float((chances * utility.table).sum())), None)]
