"""Text whose size is in the data's units, so that it fits its box in any Axes and at any zoom."""

from __future__ import annotations

from functools import cache
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.text import Text

from likely.plots.style import lettering
from likely.views.palette import INK

_SMALLEST = 1.0  # Matplotlib would draw smaller text at this many points, too large for its box.


class Label(NamedTuple):
    """`y` is the middle of the line."""

    x: float
    y: float
    text: str
    size: float
    align: str = "left"
    colour: str = INK
    bold: bool = False


class Labels(Artist):
    def __init__(self, labels: list[Label]) -> None:
        super().__init__()
        self.labels = labels
        self.set(zorder=5, in_layout=False)

    def draw(self, renderer: Any) -> None:
        assert self.axes
        transform = self.axes.transData
        scale = abs(transform.get_affine().get_matrix()[0, 0]) / renderer.points_to_pixels(1)
        pen = Text(transform=transform, **lettering())
        pen.set(figure=self.figure, clip_box=self.axes.bbox)
        for x, y, text, size, align, colour, bold in self.labels:
            if size * scale >= _SMALLEST:
                pen.set_position((x, y + 0.36 * size))
                pen.set_text(text)
                pen.set_fontsize(size * scale)
                pen.set_fontweight("bold" if bold else "normal")
                pen.set_horizontalalignment(align)  # type: ignore[arg-type]
                pen.set_color(colour)
                pen.draw(renderer)


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


@cache
def _advance(character: str, bold: bool) -> float:
    """In ems. What the font lacks is taken to be as wide as its box for a missing letter."""
    font = _font(bold)
    if not font.get_char_index(ord(character)):
        return 1.15
    return float(font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance) / 65536e2


@cache
def _font(bold: bool) -> FT2Font:
    properties = FontProperties(family=["DejaVu Sans"], weight="bold" if bold else "normal")
    font = FT2Font(findfont(properties))
    font.set_size(100, 72)
    return font
