"""Pictures. Each takes a Matplotlib Axes, or makes one, and returns it."""

from likely.extras import require

require("matplotlib", extra="plot")

from likely.plots.spans import ranges  # noqa: E402
from likely.plots.style import save  # noqa: E402

__all__ = ["ranges", "save"]
