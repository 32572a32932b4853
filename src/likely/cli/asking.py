"""Commands that answer one question."""

from __future__ import annotations

import math
from itertools import chain
from typing import Annotated, Any

import typer

import likely as lk
from likely.cli.common import (
    AsJson,
    Conditions,
    EvidenceFile,
    Memory,
    ModelName,
    evidence_of,
    open_model,
    print_json,
)
from likely.views.text import columns, log_number

Question = Annotated[str, typer.Argument(help='Such as "lung or tub | smoke, not xray".')]


def query(
    model: ModelName,
    question: Question,
    given: Conditions = None,
    evidence: EvidenceFile = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Print the probability of an event, or the table of a list of variables."""
    opened, known = open_model(model), evidence_of(given, evidence)
    with lk.limits(memory=memory):
        answer = opened.ask(question, known)
        if isinstance(answer, lk.Table | lk.Density):
            if as_json:
                facts = _table_json(answer) if isinstance(answer, lk.Table) else answer.to_dict()
                print_json({"question": question, **facts})
            else:
                print(answer.to_text())
            return
        log = opened.log_p(question, known) if 0 < answer < 1e-300 else None
    if as_json:
        print_json(
            {"question": question, "probability": answer}
            | ({"log_probability": log} if log else {})
        )
    else:
        print(log_number(answer, log))


def _table_json(table: lk.Table) -> dict[str, Any]:
    rows = [
        {"states": list(key) if isinstance(key, tuple) else [key], "probability": chance}
        for key, chance in table.to_dict().items()
    ]
    return {"variables": table.variables, "rows": rows}


def marginals(
    model: ModelName,
    conditions: Annotated[
        str | None, typer.Argument(metavar="[EVIDENCE]", help="The same as --given.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="The variables. [default: all]")
    ] = None,
    given: Conditions = None,
    evidence: EvidenceFile = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Print the distribution of every variable."""
    with lk.limits(memory=memory):
        found = open_model(model).marginals([conditions, evidence_of(given, evidence)])
    if only:
        lists = [[text] if text in found else map(str.strip, text.split(",")) for text in only]
        found = found.only(*chain.from_iterable(lists))
    if as_json:
        print_json(found.to_dict())
    else:
        print(found.to_text())


def most_likely(
    model: ModelName,
    variables: Annotated[
        list[str] | None, typer.Argument(help="[default: all that are unobserved]")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many settings to list.")] = 1,
    given: Conditions = None,
    evidence: EvidenceFile = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Print the most probable settings of some variables."""
    with lk.limits(memory=memory):
        best = open_model(model).most_likely(
            *variables or (), given=evidence_of(given, evidence), k=k
        )
    if as_json:
        print_json([{**vars(each), "probability": each.probability} for each in best])
        return
    rows = [(name, *(each.assignment[name] for each in best)) for name in best[0].assignment]
    chances = [log_number(math.exp(each.log_probability), each.log_probability) for each in best]
    print(columns([*rows, ("probability", *chances)]))
