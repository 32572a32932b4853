"""A progress bar on standard error, for runs that turn out to be long."""

from __future__ import annotations

import sys
import threading
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 1.0
_screen = threading.Lock()


class Progress:
    """`with Progress("Sampling", total) as progress: progress.advance(done)`.

    Nothing shows in the first second, or where nobody is watching. Of nested or concurrent runs,
    only the first shows. A total of None gives a bar without an end.
    """

    def __init__(self, label: str, total: float | None) -> None:
        self._label = label
        self._total = total
        self._done = 0.0
        self._bar: rich.progress.Progress | None = None

    def __enter__(self) -> Progress:
        self._start = time.monotonic()
        self._has_screen = _is_watched() and _screen.acquire(blocking=False)
        return self

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        if self._bar is None:
            if not self._has_screen or time.monotonic() - self._start < _QUIET_SECONDS:
                return
            self._bar = self._show()
        self._bar.update(self._bar.task_ids[0], completed=self._done)

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.stop()
        if self._has_screen:
            _screen.release()

    def _show(self) -> rich.progress.Progress:
        import rich.console
        import rich.progress

        console = rich.console.Console(stderr=True)
        bar = rich.progress.Progress(console=console, transient=True, redirect_stdout=False)
        bar.add_task(self._label, total=self._total)
        bar.start()
        return bar


def _is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
