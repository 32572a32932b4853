"""The parts of a worked answer, and their form as plain text. All strings in them are plain."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from dataclasses import dataclass

from likely.views.text import columns, printable

_WIDTH = 96
_TIE = "\N{NO-BREAK SPACE}"


@dataclass(frozen=True)
class Ratio:
    top: str
    bottom: str

    def __str__(self) -> str:
        """With brackets round any operator that is not in brackets already."""
        top, bottom = (
            f"({part})" if _has_operator(part, operators) else part
            for part, operators in ((self.top, "+"), (self.bottom, "+×"))
        )
        return f"{top} / {bottom}"


def _has_operator(text: str, operators: str) -> bool:
    return any(f" {operator} " in text for operator in operators)


@dataclass(frozen=True)
class Equation:
    """Sides that are all equal, or in proportion."""

    sides: tuple[str | Ratio, ...]
    relation: str = "="


@dataclass(frozen=True)
class Grid:
    """The last `numbers` columns hold numbers, and `marked` rows stand out. `header` may be ()."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    numbers: int = 0
    marked: tuple[int, ...] = ()


Block = str | Equation | Grid


@dataclass(frozen=True)
class Step:
    title: str
    blocks: tuple[Block, ...]


def as_text(heading: str, steps: Iterable[Step]) -> str:
    parts = [printable(heading)]
    for count, step in enumerate(steps, start=1):
        body = "\n\n".join(map(_block, step.blocks))
        parts.append(f"{count}. {step.title}\n{textwrap.indent(body, '   ')}")
    return "\n\n".join(parts)


def _block(block: Block) -> str:
    if isinstance(block, Grid):
        return _grid(block)
    if isinstance(block, str):
        return _filled(printable(block), "", "")
    first, *sides = (printable(side) for side in block.sides)
    whole = f" {block.relation} ".join([first, *sides])
    if len(whole) <= _WIDTH:
        return whole
    lines = [_filled(side, f"  {block.relation} ", "    ") for side in sides]
    return "\n".join([_filled(first, "", "    "), *lines])


def _grid(grid: Grid) -> str:
    if grid.header or grid.numbers:
        return columns(filter(None, [grid.header, *grid.rows]))
    width = max(len(name) for name, _ in grid.rows) + 2
    return "\n".join(_filled(printable(text), n.ljust(width), " " * width) for n, text in grid.rows)


def _filled(text: str, first: str, later: str) -> str:
    """Lines break between the terms of a formula, and not within short ones."""
    pieces = text.split("P(")
    for at, piece in enumerate(pieces[1:], start=1):
        inside, closer, rest = piece.partition(")")
        pieces[at] = (inside.replace(" ", _TIE) if len(inside) < 70 else inside) + closer + rest
    filled = textwrap.fill(
        "P(".join(pieces),
        _WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_long_words=False,
        break_on_hyphens=False,
    )
    return filled.replace(_TIE, " ")
