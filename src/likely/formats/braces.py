"""The syntax that BIF, DSC, NET and DNE share: `statement;` and `head { ... }`.

Comments and strings are taken out first. What is left can be cut up with `str.find` and
`str.split`, which are many times faster than reading token by token.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from likely.formats.files import FilePath
from likely.formats.source import Source

Span = tuple[int, int]
Entry = tuple[int, str, Span | None]
"""A place, the text of a statement or of a block's head, and the inside of the block."""

_ENTRY = re.compile(r"[\s;]*([^;{}]*)(.?)")
_FIELD = re.compile(r"([^\s=:]+)\s*[=:]")
_ASSIGNMENT = re.compile(r"(?<![=<>!])=(?!=)")
_STAND_IN = re.compile(r'"\d+"')
_ESCAPE = re.compile(r"\\(\n[ \t]*(?:\\\|)?|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}
_ESCAPES = str.maketrans({plain: f"\\{letter}" for letter, plain in _ESCAPED.items()})


@dataclass(frozen=True)
class Syntax:
    """How a format spells a comment to the end of the line, and whether it has `\\"`."""

    comment: str
    escapes: bool

    @cached_property
    def openers(self) -> tuple[str, ...]:
        return ('"', "//", "/*") if self.comment == "//" else ('"', self.comment)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """Strings and comments. One that is never closed matches too, to keep the time linear."""
        inside = r'[^"\\]*(?:\\.[^"\\]*)*' if self.escapes else '[^"]*'
        block = r"|/\*.*?(?:\*/|(\Z))" if "/*" in self.openers else ""
        return re.compile(rf'"({inside})("?)|{self.comment}[^\n]*{block}', re.DOTALL)


class BracedSource(Source):
    """In `text`, comments are gone and each string is a word such as `"7"`; lines are kept."""

    def __init__(self, path: FilePath, text: str, syntax: Syntax) -> None:
        super().__init__(path, text)
        self.strings: dict[str, str] = {}
        self._escapes = syntax.escapes
        for opener in syntax.openers:
            if opener[0] in text and opener in text:
                self.text = syntax.pattern.sub(self._stand_in, text)
                break
        self.whole = (0, len(self.text))

    def _stand_in(self, match: re.Match[str]) -> str:
        string = match[1]
        if match.lastindex == 3 or (string is not None and not match[2]):
            what = "comment" if string is None else "string"
            raise self.error(match.start(), f"A {what} starts here and is never closed.")
        lines = "\n" * match[0].count("\n")
        if string is None:
            return lines or " "
        word = f'"{len(self.strings)}"'
        self.strings[word] = _ESCAPE.sub(_unescaped, string) if self._escapes else string
        return f" {word} {lines}"

    def entries(self, span: Span) -> Iterator[Entry]:
        """The statements and blocks directly inside a span. Nothing here recurses."""
        at, end = span
        while (match := _ENTRY.match(self.text, at, end)) and (match[1] or match[2]):
            head, mark = match.groups()
            at = match.end()
            if mark == "}":
                raise self.error(at - 1, "This } closes nothing.")
            inside = None
            if mark == "{":
                inside = (at, self._closing(at))
                at = inside[1] + 1
            yield match.start(1), head, inside

    def _closing(self, start: int) -> int:
        text, at, depth = self.text, start, 1
        while depth:
            close = text.find("}", at)
            if close < 0:
                raise self.error(start, "The file ends before the { on this line is closed.")
            depth += text.count("{", at, close) - 1
            at = close + 1
        return at - 1

    def fields(self, entries: Iterable[Entry], once: Iterable[str] = ()) -> dict[str, Entry]:
        """Entries such as `key = value;` by key. Those named in `once` may not repeat."""
        fields: dict[str, Entry] = {}
        for at, head, inside in entries:
            match = _FIELD.match(head)
            if not match:
                raise self.expected(at, "a field such as name = value", head)
            key, value = match[1].lower(), head[match.end() :]
            if key in fields and key in once:
                raise self.error(at, f"The field {key} is given twice.")
            if inside is None and "=" in value and _ASSIGNMENT.search(value):
                raise self.error(at, f"The field {key} does not end with a semicolon.")
            fields[key] = (at, value, inside)
        return fields

    def words(self, text: str) -> list[str]:
        """Names and strings, separated by commas or white space."""
        words = text.replace(",", " ").split()
        return list(map(self.strings.get, words, words)) if self.strings else words

    def items(self, text: str) -> list[str]:
        """The words of a list in round brackets, however it is nested."""
        return self.words(text.replace("(", " ").replace(")", " "))

    def names(self, text: str, fit: Callable[[list[str]], bool]) -> list[str]:
        """Like `words`; but some writers leave names with spaces unquoted, between commas."""
        words = self.words(text)
        if fit(words):
            return words
        phrases = [self.phrase(part) for part in text.replace("|", ",").split(",")]
        return phrases if fit(phrases) else words

    def phrase(self, text: str) -> str:
        """Some text with its strings put back, without their quotes."""
        text = text.strip()
        return _STAND_IN.sub(lambda word: self.strings[word[0]], text) if '"' in text else text

    def text_of(self, fields: dict[str, Entry], key: str) -> str:
        """The text of a field that may be absent. Strings that follow each other are joined."""
        return "".join(self.words(fields[key][1])) if key in fields else ""

    def excerpt(self, text: str) -> str:
        return super().excerpt(_STAND_IN.sub(lambda m: f'"{self.strings.get(m[0], "")}"', text))


def _unescaped(match: re.Match[str]) -> str:
    return "" if match[1][0] == "\n" else _ESCAPED.get(match[1], match[0])


def quoted(text: str) -> str:
    """A string for a syntax with escapes."""
    return f'"{text.translate(_ESCAPES)}"'
