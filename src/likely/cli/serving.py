"""The command that opens the explorer."""

from __future__ import annotations

import sys
import threading
from pathlib import Path
from typing import Annotated

import typer

import likely as lk
from likely.cli.common import ModelName, open_any
from likely.errors import warn

_USUAL_PORT = 8350


def serve(
    model: ModelName,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help=f"[default: {_USUAL_PORT}, or else any that is free]"),
    ] = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another host name to answer to.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Whether to open the page.")] = True,
    work: Annotated[
        float,
        typer.Option(
            help="The most multiplications in a computation. [default: 1e10]", show_default=False
        ),
    ] = 1e10,
    memory: Annotated[str, typer.Option(metavar="SIZE", help="The most memory for one.")] = "1GB",
) -> None:
    """Explore a model in the browser, and serve its JSON API."""
    import webbrowser

    from likely.explorer import Server, create_app
    from likely.explorer.guards import LOOPBACK
    from likely.explorer.server import CannotListen

    is_file = Path(model).is_file()
    app = create_app(
        open_any(model),
        title=Path(model).name,
        example="" if is_file else lk.examples().get(model.lower(), {}).get("question", ""),
        hosts=[host, *(allow_host or ())],
        work=work,
        memory=memory,
    )
    try:
        server = Server(app, host, _USUAL_PORT if port is None else port)
    except CannotListen:
        if port is not None:
            raise
        server = Server(app, host)
    if host not in LOOPBACK:
        warn(f"There is no login: whoever can reach {host} can read and query the model.")
    print(server.url, flush=True)
    if sys.stdout.isatty():
        print("Press Ctrl-C to stop.", file=sys.stderr)
    if browser:
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()
