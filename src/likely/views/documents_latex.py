"""A worked answer as LaTeX that needs no package."""

from __future__ import annotations

from collections.abc import Iterable

from likely.views.documents import Block, Grid, Ratio, Step
from likely.views.text import printable

_SHORT = 70  # Characters that fit a line.
_WIDE_CELL = 30
_SYMBOLS = {"×": r"\times", "−": "-", "∝": r"\propto", "≈": r"\approx", "Σ": r"\sum", "|": r"\mid"}
_SYMBOLS |= {"<": "<", ">": ">", "\\": r"\backslash", "≤": r"\leq", "≥": r"\geq", "∞": r"\infty"}
_ESCAPES = str.maketrans(
    {
        **{symbol: f"${command}$" for symbol, command in _SYMBOLS.items()},
        **{special: f"\\{special}" for special in "#$%&_{}"},
        # These could start an optional argument, or join their neighbours in a ligature.
        **{joining: f"{{{joining}}}" for joining in "[]*-`'"},
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
        '"': r"\texttt{\char34}",
    }
)


def as_latex(heading: str, steps: Iterable[Step]) -> str:
    parts = [r"\begingroup\raggedright\parskip=1ex", rf"{{\large\bfseries {_text(heading)}\par}}"]
    for count, step in enumerate(steps, start=1):
        parts.append(rf"\medskip\textbf{{{count}. {_text(step.title)}}}\par\nopagebreak")
        parts += map(_block, step.blocks)
    return "\n".join([*parts, r"\endgroup"])


def as_document(body: str) -> str:
    return (
        "\\documentclass{article}\n\\usepackage[margin=2cm]{geometry}\n"
        f"\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )


def _text(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def _block(block: Block) -> str:
    if isinstance(block, str):
        return rf"{_text(block)}\par"
    if isinstance(block, Grid):
        return _grid(block)
    is_short = sum(len(str(side)) for side in block.sides) <= _SHORT
    joint = " " if is_short else "\\par\\nopagebreak\n\\leftskip=3em "
    sides = f"{joint}{_text(block.relation)} ".join(map(_side, block.sides))
    return rf"{{\leftskip=1.5em {sides}\par}}"


def _side(side: str | Ratio) -> str:
    if isinstance(side, str) or max(len(side.top), len(side.bottom)) > _SHORT:
        return _text(str(side))
    return rf"$\displaystyle\frac{{\mbox{{{_text(side.top)}}}}}{{\mbox{{{_text(side.bottom)}}}}}$"


def _grid(grid: Grid) -> str:
    lines = [cells for cells in (grid.header, *grid.rows) if cells]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    kinds = ["l"] * (len(widths) - grid.numbers) + ["r"] * grid.numbers
    size, room = (r"\small", 100) if sum(widths) + 2 * len(widths) < 100 else (r"\scriptsize", 125)
    wide = [at for at, width in enumerate(widths) if width > _WIDE_CELL]
    spare = room - sum(width + 2 for width in widths if width <= _WIDE_CELL)
    if sum(widths[at] + 2 for at in wide) > spare:
        for at in wide:
            kinds[at] = rf"p{{{max(spare / room / len(wide) - 0.03, 0.15):.2f}\linewidth}}"
    rows = [" & ".join(map(_text, cells)) + r" \\" for cells in lines]
    rows[0] += r" \hline" if grid.header else ""
    opening = rf"{{{size}\begin{{tabular}}{{{''.join(kinds)}}}"
    return "\n".join([opening, *rows, r"\end{tabular}\par}"])
