"""Optional dependencies."""

from __future__ import annotations

from importlib import import_module
from typing import Any

from likely.errors import LikelyError


class MissingExtra(LikelyError, ImportError):
    """A feature needs a package that is not installed."""


def require(module: str, *, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtra(
            f"This needs {module}, which is not installed. Install likely with its `{extra}` "
            f'extra: in its folder, run pip install ".[{extra}]"'
        ) from error
