"""The list of commands."""

from __future__ import annotations

from collections.abc import Callable
from typing import Annotated

import typer

import likely as lk
from likely.cli import (
    asking,
    bounding,
    causes,
    deciding,
    describing,
    estimating,
    explaining,
    fuzzy,
    learning,
    plotting,
    serving,
    tabulating,
)

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"likely {lk.__version__}")
        raise typer.Exit


@app.callback()
def _likely(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Exact answers to questions of probability.

    Try: likely query asia "lung or tub | smoke, not xray"
    """


_COMMANDS: tuple[Callable[..., None], ...] = (
    asking.query,
    asking.marginals,
    asking.most_likely,
    estimating.estimate,
    explaining.explain,
    explaining.sensitivity,
    explaining.impacts,
    explaining.next_observations,
    causes.effect,
    causes.counterfactual,
    causes.identify,
    deciding.solve,
    deciding.value_of_information,
    bounding.bounds,
    describing.info,
    tabulating.predict,
    tabulating.sample,
    learning.fit,
    learning.learn,
    fuzzy.fuzzy,
    plotting.plot,
    serving.serve,
    describing.convert,
    describing.examples,
)
for command in _COMMANDS:
    app.command()(command)
