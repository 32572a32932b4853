"""Commands about decisions."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import likely as lk
from likely.cli.common import AsJson, Conditions, Memory, ModelName, open_model, print_json
from likely.results.solutions import Policy
from likely.views.policies import amount
from likely.views.text import columns

NoRecall = Annotated[
    bool, typer.Option("--no-recall", help="A decision knows its parents, and remembers no more.")
]


def solve(
    model: ModelName,
    given: Conditions = None,
    no_recall: NoRecall = False,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="FILE",
            help="Also save the network that follows the policies.",
        ),
    ] = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Print the best policy for each decision, and the expected utility."""
    with lk.limits(memory=memory):
        solution = _diagram(model).solve(given, recall=not no_recall)
    if output:
        solution.network.save(output, expand=True)
    if not as_json:
        print(solution.to_text())
        return
    facts = {name: getattr(solution, name) for name in ("expected_utility", "exact", "made")}
    print_json({**facts, "policies": list(map(_policy_json, solution.policies.values()))})


def _policy_json(policy: Policy) -> dict[str, Any]:
    facts = {name: getattr(policy, name) for name in ("decision", "options", "observes", "affects")}
    return {**facts, "rows": [row._asdict() for row in policy.rows()]}


def value_of_information(
    model: ModelName,
    variables: Annotated[
        list[str] | None, typer.Argument(help="[default: all that can be known in time]")
    ] = None,
    before: Annotated[
        str | None,
        typer.Option(metavar="DECISION", help="The decision to learn it for. [default: all]"),
    ] = None,
    reliability: Annotated[
        float | None, typer.Option(min=0, max=1, help="The chance that the report is right.")
    ] = None,
    given: Conditions = None,
    no_recall: NoRecall = False,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Print what it is worth to learn each variable before deciding, the most valuable first."""
    from likely.analysis.decisions.questions import KnownTooLate

    network = _diagram(model)
    values = {}
    with lk.limits(memory=memory):
        for name in variables or [v for v in network.variables if v not in network.decisions]:
            with suppress(*() if variables else (KnownTooLate,)):
                values[name] = network.value_of_information(
                    name, before, given, reliability=reliability, recall=not no_recall
                )
    if not values:
        raise lk.QueryError("No variable can be known in time: each depends on a decision.")
    ranked = sorted(values.items(), key=lambda each: -each[1])
    if as_json:
        print_json(dict(ranked))
    else:
        print(columns([("variable", "value"), *((name, amount(value)) for name, value in ranked)]))


def _diagram(model: str) -> lk.Network:
    opened = open_model(model)
    if not isinstance(opened, lk.Network):
        raise lk.QueryError(f"{model} has no decisions and no utility; only a network can.")
    return opened
