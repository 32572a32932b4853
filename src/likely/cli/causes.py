"""Commands about causes. A plain intervention needs none: `query` takes `do(...)`."""

from __future__ import annotations

from typing import Annotated

import typer

import likely as lk
from likely.cli.common import (
    AsJson,
    Conditions,
    Memory,
    ModelName,
    evidence_of,
    open_model,
    print_json,
)
from likely.views.text import columns, number

Action = Annotated[
    str, typer.Option("--do", metavar="TEXT", help='What is set, such as "x = yes, not z".')
]


def effect(
    model: ModelName,
    outcome: Annotated[str, typer.Argument(help="An event, or a sum to average.")],
    do: Action,
    versus: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="What is set instead. [default: the opposite]"),
    ] = None,
    given: Conditions = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Print the average effect of an intervention on an outcome."""
    with lk.limits(memory=memory):
        found = open_model(model).average_effect(outcome, do, versus, evidence_of(given))
    _print("effect", found, as_json)


def counterfactual(
    model: ModelName,
    question: Annotated[str, typer.Argument(help="What would have been | what was seen.")],
    do: Action,
    given: Conditions = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Print the probability that an event would have held, had something been set."""
    with lk.limits(memory=memory):
        found = open_model(model).counterfactual(question, do, evidence_of(given))
    _print("probability", found, as_json)


def _print(name: str, value: float, as_json: bool) -> None:
    if as_json:
        print_json({name: value})
    else:
        print(number(value))


def identify(
    model: ModelName,
    cause: Annotated[str, typer.Argument(help="A variable, or several with commas between.")],
    outcome: Annotated[str, typer.Argument(help="Likewise.")],
    hidden: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="Variables that cannot be measured.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Say whether an effect can be learnt from observation, and what to adjust for."""
    opened, study = open_model(model), (cause, outcome, hidden or ())
    identifiable = opened.identifiable(*study)
    back, front = opened.back_door_sets(*study), opened.front_door_set(*study)
    if as_json:
        print_json({"identifiable": identifiable, "back_door_sets": back, "front_door_set": front})
        return
    rows = [("identifiable", "yes" if identifiable else "no")]
    rows += [("back-door set", _set_text(names)) for names in back or [None]]
    print(columns([*rows, ("front-door set", _set_text(front))]))


def _set_text(names: tuple[str, ...] | None) -> str:
    return "there is none" if names is None else ", ".join(names) or "the empty set"
