"""A worked answer as HTML that needs no script, and takes its colours from the page round it."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from likely.views.documents import Block, Grid, Ratio, Step
from likely.views.text import printable

_SHORT = 70  # Equations up to this many characters take one line.
_STYLE = """<style>
.likely-working{max-width:60rem;line-height:1.5;font-variant-numeric:tabular-nums;
overflow-wrap:anywhere}
.likely-working h3{font-size:1.2em;margin:0 0 .6em}
.likely-working h4{font-size:1em;margin:1.4em 0 .3em}
.likely-working p{margin:.4em 0}
.likely-working .equation{margin:.5em 0 .5em 1.2em}
.likely-working .side{margin:.25em 0 .25em 2.2em;text-indent:-1em}
.likely-working .ratio{display:inline-grid;vertical-align:middle;text-align:center;text-indent:0}
.likely-working .ratio>*{padding:0 .3em}
.likely-working .ratio>:last-child{border-top:1px solid}
.likely-working .ratio>.slash{position:absolute;opacity:0}
.likely-working .grid{overflow-x:auto;margin:.5em 0 .5em 1.2em}
.likely-working table{border-collapse:collapse;margin:0;overflow-wrap:normal;font-size:.93em}
.likely-working th,.likely-working td{padding:.15em .7em;text-align:left;vertical-align:top}
.likely-working th{border-bottom:1px solid #8888}
.likely-working .number{text-align:right;white-space:nowrap}
.likely-working .marked{background:#0072b226}
</style>"""


def as_html(heading: str, steps: Iterable[Step]) -> str:
    parts = [f'<div class="likely-working">{_STYLE}', f"<h3>{as_markup(heading)}</h3>"]
    for count, step in enumerate(steps, start=1):
        parts += [f"<h4>{count}. {as_markup(step.title)}</h4>", *map(_block, step.blocks)]
    return "\n".join([*parts, "</div>"])


def as_page(heading: str, body: str) -> str:
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta name="color-scheme" content="light dark">\n<title>{as_markup(heading)}</title>\n'
        "<style>body{font-family:system-ui,sans-serif;margin:2rem}</style>\n"
        f"</head>\n<body>\n{body}\n</body>\n</html>\n"
    )


def as_markup(text: str) -> str:
    """Notebooks read dollars and backslashes as mathematics, unless a tag cuts them off."""
    escaped = escape(printable(text))
    return escaped.replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def _block(block: Block) -> str:
    if isinstance(block, str):
        return f"<p>{as_markup(block)}</p>"
    if isinstance(block, Grid):
        return _grid(block)
    first, *sides = map(_side, block.sides)
    is_short = sum(len(str(side)) for side in block.sides) <= _SHORT
    line = " {} {}" if is_short else '<div class="side">{} {}</div>'
    rest = "".join(line.format(block.relation, side) for side in sides)
    return f'<div class="equation">{first}{rest}</div>'


def _side(side: str | Ratio) -> str:
    if isinstance(side, str):
        return as_markup(side)
    return (
        f'<span class="ratio"><span>{as_markup(side.top)}</span><span class="slash"> / </span>'
        f"<span>{as_markup(side.bottom)}</span></span>"
    )


def _grid(grid: Grid) -> str:
    kinds = [""] * (len(grid.rows[0]) - grid.numbers) + [' class="number"'] * grid.numbers

    def row(cells: tuple[str, ...], tag: str, is_marked: bool) -> str:
        inner = "".join(
            f"<{tag}{k}>{as_markup(c)}</{tag}>" for k, c in zip(kinds, cells, strict=True)
        )
        return f'<tr class="marked">{inner}</tr>' if is_marked else f"<tr>{inner}</tr>"

    rows = "\n".join(row(cells, "td", at in grid.marked) for at, cells in enumerate(grid.rows))
    head = row(grid.header, "th", False) if grid.header else ""
    return f'<div class="grid"><table><thead>{head}</thead><tbody>\n{rows}\n</tbody></table></div>'
