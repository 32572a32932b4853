"""The free-text properties in which BIF and XMLBIF carry titles, descriptions and positions."""

from __future__ import annotations

import re
from collections.abc import Iterator

from likely.formats.source import position_in
from likely.formats.writing import point_text
from likely.structure.descriptions import Annotation

_PROPERTY = re.compile(r"(label|title|description|position)\b\s*=?\s*(.*)", re.DOTALL)
_UNSAFE = re.compile(r'[";{}\\\x00-\x1f]|&(?=#)|/(?=[/*])|^[ \xa0]')
_REFERENCE = re.compile(r"&#(\d{1,3})&")


class Properties:
    """What the properties of one variable or network say. Unknown ones are passed over."""

    def __init__(self) -> None:
        self.title = ""
        self.description = ""
        self.position: tuple[float, float] | None = None

    def add(self, text: str) -> None:
        match = _PROPERTY.match(text)
        if not match:
            return
        if match[1] == "position":
            self.position = position_in(match[2])
        elif match[1] == "description":
            self.description = match[2]
        else:
            self.title = match[2]


def note_properties(annotation: Annotation) -> Iterator[tuple[str, str]]:
    if annotation.title:
        yield "label", annotation.title
    if annotation.description:
        yield "description", annotation.description
    if annotation.position:
        yield "position", point_text(annotation.position)


def escaped(text: str) -> str:
    """Text for a BIF string, which has no escapes: what would end it becomes `&#34&`."""
    return _UNSAFE.sub(lambda match: f"&#{ord(match[0])}&", text)


def unescaped(text: str) -> str:
    return _REFERENCE.sub(lambda match: chr(int(match[1])), text) if "&" in text else text
