"""The errors and warnings that users see."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from pathlib import Path

_PACKAGE = str(Path(__file__).parent)


class LikelyError(Exception):
    """Base of every error that the library raises on purpose."""


class ModelError(LikelyError):
    """The model is not valid. `variable` names the node at fault, where that is known."""

    def __init__(self, message: str, variable: str | None = None) -> None:
        super().__init__(message)
        self.variable = variable


class QueryError(LikelyError):
    """The question or its evidence makes no sense for this model."""


class ImpossibleEvidence(LikelyError):
    """The evidence has probability zero. `findings` is a minimal set that conflicts."""

    def __init__(self, message: str, findings: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.findings = tuple(findings)


class FileFormatError(LikelyError):
    """A file cannot be read, or a format cannot hold the model."""


class TooLarge(LikelyError):
    """The job is past a limit of memory or work."""


class LikelyWarning(UserWarning):
    """The input was usable, but probably not what its author meant."""


def warn(message: str) -> None:
    """Issue a `LikelyWarning` that points at the user's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, LikelyWarning, stacklevel=level)


def listing(items: Iterable[object], most: int = 12) -> str:
    """Items separated by commas, cut short when there are many."""
    texts = [str(item) for item in items]
    rest = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + rest


def suggestion(wrong: object, valid: Iterable[object]) -> str:
    """A sentence, with its leading space, that offers the nearest valid name; or nothing."""
    import difflib

    names = {str(name).casefold(): str(name) for name in valid}
    nearest = difflib.get_close_matches(str(wrong).casefold(), names, n=1, cutoff=0.5)
    return f" Did you mean {names[nearest[0]]!r}?" if nearest else ""
