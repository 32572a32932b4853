"""The command line, on the public API alone."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Sequence

from likely import LikelyError


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit. A user's mistake gives status 1 or 2, and no traceback."""
    from likely.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: _complain("warning", message)
        try:
            app(args=arguments, prog_name="likely")
        except LikelyError as error:
            _complain("error", error)
            sys.exit(1)
        except MemoryError:
            _complain("error", "Out of memory. Try a lower --memory.")
            sys.exit(1)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(1)


def _complain(kind: str, message: object) -> None:
    from likely.views.text import printable

    print(f"{kind}:", *map(printable, str(message).split("\n")[:1]), file=sys.stderr)
    for line in str(message).split("\n")[1:]:
        print(printable(line), file=sys.stderr)
