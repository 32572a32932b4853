"""Commands that say how an answer comes about, and what matters to it."""

from __future__ import annotations

import math
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import likely as lk
from likely.cli.asking import Question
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
from likely.views.text import columns, number

if TYPE_CHECKING:
    import polars as pl

Top = Annotated[int, typer.Option(min=0, help="How many rows to print; 0 for all.")]


class Form(StrEnum):
    text = "text"
    html = "html"
    latex = "latex"


def explain(
    model: ModelName,
    question: Question,
    form: Annotated[Form | None, typer.Option("--format", help="[default: text]")] = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="A .txt, .html or .tex file to write."),
    ] = None,
    given: Conditions = None,
    evidence: EvidenceFile = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Show how an answer comes about, step by step."""
    if (form is not None) + (output is not None) + as_json > 1:
        raise typer.BadParameter("Give one of --format, --output (its ending decides) and --json.")
    with lk.limits(memory=memory):
        working = open_model(model).explain(question, evidence_of(given, evidence))
    if output:
        working.save(output)
    elif as_json:
        print_json(working.to_dict())
    elif form in (Form.html, Form.latex):
        print((working.to_html if form is Form.html else working.to_latex)(whole=True), end="")
    else:
        print(working.to_text())


def sensitivity(
    model: ModelName,
    question: Question,
    threshold: Annotated[
        float | None, typer.Option(help="Also find where the answer crosses this probability.")
    ] = None,
    top: Top = 10,
    given: Conditions = None,
    evidence: EvidenceFile = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Rank a network's numbers by their effect on an answer."""
    opened, known = open_model(model), evidence_of(given, evidence)
    with lk.limits(memory=memory):
        _print(opened.sensitivity(question, known, threshold=threshold, top=top or None), as_json)


def impacts(
    model: ModelName,
    question: Question,
    given: Conditions = None,
    evidence: EvidenceFile = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Rank the findings by how much each moved an answer."""
    with lk.limits(memory=memory):
        _print(open_model(model).impacts(question, evidence_of(given, evidence)), as_json)


def next_observations(
    model: ModelName,
    target: Annotated[str, typer.Argument(help='A variable or event, such as "lung | dysp".')],
    among: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="What can be observed. [default: all]")
    ] = None,
    top: Top = 10,
    given: Conditions = None,
    evidence: EvidenceFile = None,
    memory: Memory = None,
    as_json: AsJson = False,
) -> None:
    """Rank variables by what observing each would tell about a target."""
    opened, known = open_model(model), evidence_of(given, evidence)
    with lk.limits(memory=memory):
        _print(opened.next_observations(target, known, among=among)[: top or None], as_json)


def _print(frame: pl.DataFrame, as_json: bool) -> None:
    if as_json:
        print_json([{k: _finite(v) for k, v in row.items()} for row in frame.to_dicts()])
    else:
        print(columns([frame.columns, *(list(map(_cell, row)) for row in frame.rows())]))


def _finite(value: object) -> object:
    """JSON has no infinity, so that goes as text."""
    return str(value) if isinstance(value, float) and math.isinf(value) else value


def _cell(value: object) -> object:
    return "never" if value is None else number(value) if isinstance(value, float) else value
