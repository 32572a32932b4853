"""The command for ranges and partial beliefs."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import likely as lk
from likely.cli.common import (
    AsJson,
    Conditions,
    EvidenceFile,
    Memory,
    evidence_of,
    open_model,
    print_json,
)
from likely.formats import text_of
from likely.formats.catalogue import TABLE_ENDINGS, recognise
from likely.formats.files import ending_of

if TYPE_CHECKING:
    from likely.models.beliefs import Beliefs


def bounds(
    model: Annotated[
        str, typer.Argument(help="A model file, a bundled example, or a table of beliefs.")
    ],
    question: Annotated[
        str | None,
        typer.Argument(help='Such as "a | b". Without one, beliefs are checked for coherence.'),
    ] = None,
    given: Conditions = None,
    evidence: EvidenceFile = None,
    states: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=A,B", help="All the states of a variable in the beliefs."),
    ] = None,
    effort: Annotated[
        float, typer.Option(min=0, help="How long to search a model; inf goes on to the end.")
    ] = 1,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Print the least and greatest probability that ranges or partial beliefs allow."""
    known = evidence_of(given, evidence)
    with lk.limits(memory=memory):
        if _holds_beliefs(model, question or ""):
            beliefs = lk.Beliefs(model, dict(map(_declared, states or ())))
            if question is None:
                _report_coherence(beliefs, as_json)
                return
            found = beliefs.bounds(question, known)
        else:
            opened = open_model(model)
            if states or question is None:
                raise lk.QueryError(f"{model} is a model: it needs a question, and no --states.")
            found = opened.bounds(question, known, effort=effort)
    if as_json:
        print_json({"question": question, **asdict(found)})
    else:
        print(found)


def _holds_beliefs(name: str, question: str) -> bool:
    ending = ending_of(name)
    if ending not in TABLE_ENDINGS or not Path(name).is_file():
        return False
    if ending == ".txt" and recognise(text_of(name)):
        return False
    from likely.formats.tables.beliefs import holds_beliefs

    return holds_beliefs(name, [question])


def _declared(text: str) -> tuple[str, list[str]]:
    name, equals, states = text.partition("=")
    if not equals:
        raise lk.QueryError(f"--states takes a name and its states, as Die=1,2,3; found {text!r}.")
    return name.strip(), [state.strip() for state in states.split(",")]


def _report_coherence(beliefs: Beliefs, as_json: bool) -> None:
    """The exit status is 1 for incoherent beliefs."""
    book = beliefs.dutch_book()
    if as_json:
        print_json({"coherent": book is None, "dutch_book": book and asdict(book)})
    else:
        print(f"The beliefs are incoherent.\n{book}" if book else "The beliefs are coherent.")
    if book:
        raise typer.Exit(1)
