"""The command that draws."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import likely as lk
from likely.cli.common import (
    Conditions,
    EvidenceFile,
    Memory,
    ModelName,
    evidence_of,
    is_controller,
    open_any,
)

_KINDS = (
    "network, graph, marginals, bar, pie, heatmap, density, venn, bayes, tornado or ranges; for a "
    "controller terms, rules or surface. [default: what suits the question]"
)


def plot(
    model: ModelName,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="An SVG, PNG or PDF file.")
    ],
    subjects: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[QUESTION]...", help="Variables or events to draw. [default: the whole model]"
        ),
    ] = None,
    kind: Annotated[str | None, typer.Option("--kind", "-k", help=_KINDS)] = None,
    given: Conditions = None,
    evidence: EvidenceFile = None,
    hedge: Annotated[
        list[str] | None, typer.Option(help="Also draw a controller's terms with it, such as very.")
    ] = None,
    memory: Memory = None,
) -> None:
    """Draw a model or a question, as in: likely plot asia -g "smoke, xray" -o asia.svg"""
    from likely.cli.fuzzy import input_pairs
    from likely.plots.style import format_of, save, without_windows

    format_of(output)
    opened, words = open_any(model), subjects or []
    with lk.limits(memory=memory), without_windows():
        if is_controller(opened):
            inputs = input_pairs(opened, [*[word for word in words if "=" in word], *(given or [])])
            names = [word for word in words if "=" not in word]
            ax = opened.plot(*names, given=inputs, kind=kind, hedges=hedge or ())
        elif hedge:
            raise lk.QueryError(f"--hedge is for fuzzy controllers, and {model} is none.")
        else:
            ax = opened.plot(*words, given=evidence_of(given, evidence), kind=kind)
        save(ax, output)
