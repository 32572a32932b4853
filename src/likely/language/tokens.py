"""Cut the text of a question into tokens."""

from __future__ import annotations

import re
from typing import NamedTuple

from likely.errors import QueryError
from likely.language.syntax import KEYWORDS

MAX_LENGTH = 1_000_000

_SPELLINGS = {
    "not": "¬ ~ !",
    "and": "∧ & &&",
    "or": "∨ ||",
    "xor": "⊕",
    "implies": "→ -> ⇒",
    "iff": "↔ <-> ⇔",
    "in": "∈",
    "=": "= ==",
    "!=": "!= <> ≠",
    "<=": "<= ≤",
    ">=": ">= ≥",
    "-": "- −",
    "*": "* ×",
    "|": "| ∣",
    **{symbol: symbol for symbol in "<>+/,()[]{}"},
}
_SYMBOLS = {symbol: kind for kind, symbols in _SPELLINGS.items() for symbol in symbols.split()}
_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]{1,3})?+(?![\w.]))
    |(?P<word>\w[\w.\u0300-\u036f]*)
    |(?P<symbol>{symbols})
    |(?P<label>'(?:[^']|'')*+'|"(?:[^"]|"")*+"|‘[^’]*’|“[^”]*”)
    |(?P<name>`(?:[^`]|``)*+`)
    |(?P<stray>\S)""".replace(
        "{symbols}", "|".join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)))
    ),
    re.VERBOSE,
)


class Token(NamedTuple):
    kind: str  # word, number, label, name, end, or an operator in its first spelling.
    text: str
    place: int


def tokenize(text: str) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise QueryError(f"The question has {len(text):,} characters; the limit is {MAX_LENGTH:,}.")
    tokens = []
    for match in _TOKEN.finditer(text):
        kind, found = match.lastgroup or "", match[0]
        if kind == "symbol":
            kind = _SYMBOLS[found]
        elif kind == "word" and found.lower() in KEYWORDS:
            kind = found.lower()
        elif kind in ("label", "name"):
            found = found[1:-1].replace(2 * found[-1], found[-1])
        elif kind == "stray":
            problem = (
                f"This {found} is never closed."
                if found in "'\"`‘“"
                else f"Found {found!r}. Odd states go in quotes, and odd variables in backticks."
            )
            raise syntax_error(text, match.start(), problem)
        tokens.append(Token(kind, found, match.start()))
    return [*tokens, Token("end", "", len(text))]


def syntax_error(text: str, place: int, problem: str) -> QueryError:
    """An error that shows the text and points at the place."""
    start = max(place - 60, 0)
    shown = re.sub(r"\s", " ", text[start : place + 30])
    return QueryError(f"{problem} (character {place + 1})\n  {shown}\n  {' ' * (place - start)}^")
