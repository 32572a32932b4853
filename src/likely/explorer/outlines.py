"""What the page needs to know of a model before it asks anything."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import likely as lk
from likely.errors import listing
from likely.explorer import controllers
from likely.explorer.schemas import Node, Outline
from likely.language.syntax import spell_name, spell_state


def outline_of(model: Any, title: str, example: str) -> Outline:
    if not isinstance(model, lk.Network | lk.Joint | lk.MarkovNetwork):
        if isinstance(model, lk.fuzzy.Controller):
            return controllers.outline(model, title)
        raise lk.QueryError(
            "The explorer shows a network, a joint, a Markov network or a fuzzy controller, "
            f"without evidence; found {type(model).__name__}."
        )
    _check_has_bars(model)
    return Outline(
        kind=_kind(model), title=title or model.notes.title, example=example, nodes=_nodes(model)
    )


def _check_has_bars(model: lk.Model) -> None:
    if model.has_ranges:
        raise lk.QueryError(
            "The explorer shows one probability for each state, and this model has ranges. Ask it "
            "with `likely bounds`, or draw it with `likely plot`."
        )
    if continuous := [name for name in model.variables if not model.states(name)]:
        raise lk.QueryError(
            "The explorer shows variables with states, and this model has continuous ones: "
            f"{listing(continuous)}. Ask it with `likely query`, or draw it with `likely plot`."
        )


def _kind(model: lk.Model) -> Any:
    if isinstance(model, lk.Network):
        return "influence diagram" if model.decisions or model.utilities else "network"
    return "joint" if isinstance(model, lk.Joint) else "Markov network"


def _nodes(model: lk.Network | lk.Joint | lk.MarkovNetwork) -> list[Node]:
    if not isinstance(model, lk.Network):
        return [_node(model, name, "chance", ()) for name in model.variables]
    roles = dict.fromkeys(model.decisions, "decision")
    return [
        *(_node(model, v, roles.get(v, "chance"), model.parents(v)) for v in model.variables),
        *(_node(model, u, "utility", model.utility(u).parents) for u in model.utilities),
    ]


def _node(model: Any, name: str, role: Any, parents: Sequence[str]) -> Node:
    states = () if role == "utility" else model.states(name)
    note = model.notes.variables.get(name)
    return Node(
        name=name,
        role=role,
        states=list(map(str, states)),
        parents=list(parents),
        title=note.title if note else "",
        description=note.description if note else "",
        spelling=spell_name(name),
        state_spellings=list(map(spell_state, states)),
    )
