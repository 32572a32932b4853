"""The web page for exploring one model, and the JSON API behind it."""

from likely.extras import require

require("fastapi", extra="explorer")
require("uvicorn", extra="explorer")
require("pygraphviz", extra="explorer")

from likely.explorer.app import create_app  # noqa: E402
from likely.explorer.server import Server  # noqa: E402

__all__ = ["Server", "create_app"]
