"""Cutting FCL into function blocks, their sections and their statements."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from likely.formats.controllers.reading import Reader, Section

_COMMENT = re.compile(r"(?://|#)[^\n]*|/\*.*?(?:\*/|\Z)|\(\*.*?(?:\*\)|\Z)", re.DOTALL)
_SECTIONS = ("var_input", "var_output", "fuzzify", "defuzzify", "ruleblock")
_WORDS = "|".join(("function_block", *_SECTIONS))
# A statement ends at a semicolon, or before a line that starts another, or before an END word.
_STARTERS = (
    r"(?:term\s++[^\s:]++\s*+:|rule\b[^:;\n]{0,200}+:|\w++\s*+:|range\b|" + rf"(?:{_WORDS})\b)"
)
_STATEMENT = re.compile(
    rf"""(?P<end>end_(?:var|{_WORDS})\b)
    |(?P<start>var_input|var_output)\b
    |(?P<named>{_WORDS})\b[ \t]*+(?P<name>(?:(?!{_STARTERS})[^\s;]++[ \t]*+)*+)
    |(?P<text>[^\s;](?:(?!\bend_(?:var|{_WORDS})\b)[^;\n]|\n\s*+(?!{_STARTERS}))*+)(?P<closed>;)?""",
    re.VERBOSE | re.IGNORECASE,
)
_SETTINGS = {
    "fuzzify": ("RANGE", "ENABLED"),
    "defuzzify": ("RANGE", "ENABLED", "METHOD", "ACCU", "DEFAULT", "LOCK"),
    "ruleblock": ("AND", "OR", "ACT", "ACCU", "ENABLED"),
}
_ITEM = re.compile(r"(term|rule)\b\s*+(.*)", re.IGNORECASE | re.DOTALL)
_SETTING = re.compile(r"(\w++)\s*+(?::=?|(?=\())\s*+(.*)", re.DOTALL)


@dataclass
class FunctionBlock:
    at: int
    name: str
    sections: list[Section] = field(default_factory=list)
    closes_rules: bool = False  # Whether some rule ends in a semicolon.

    def of_kind(self, kind: str) -> list[Section]:
        return [section for section in self.sections if section.kind == kind]


def function_blocks(reader: Reader) -> list[FunctionBlock]:
    blocks = []
    statements = _STATEMENT.finditer(_COMMENT.sub(_blanked, reader.text))
    for first in statements:
        if (first["named"] or "").lower() != "function_block":
            raise reader.expected(first.start(), "FUNCTION_BLOCK", first[0])
        block = FunctionBlock(first.start(), first["name"].strip())
        for found in _until(reader, statements, first.start(), "function_block"):
            kind = (found["start"] or found["named"] or "").lower()
            if kind not in _SECTIONS:
                raise reader.expected(found.start(), "a section such as FUZZIFY", found[0])
            block.sections.append(Section(found.start(), kind, (found["name"] or "").strip()))
            for each in _until(reader, statements, found.start(), re.sub("_.*", "", kind)):
                _add(reader, block, each)
        blocks.append(block)
    if not blocks:
        raise reader.error(0, "There is no FUNCTION_BLOCK.")
    return blocks


def _blanked(comment: re.Match[str]) -> str:
    """Spaces of the same length, so that places stay as they are in the file."""
    return re.sub(r"[^\n]", " ", comment[0])


def _until(
    reader: Reader, statements: Iterator[re.Match[str]], at: int, word: str
) -> Iterator[re.Match[str]]:
    for found in statements:
        if (found["end"] or "").lower() == f"end_{word}":
            return
        if found["end"] or (word != "function_block" and not found["text"]):
            raise reader.expected(found.start(), f"END_{word.upper()}", found[0])
        yield found
    raise reader.error(at, f"This has no END_{word.upper()}. Is the file cut short?")


def _add(reader: Reader, block: FunctionBlock, found: re.Match[str]) -> None:
    section, at, text = block.sections[-1], found.start(), " ".join(found["text"].split())
    item, setting = _ITEM.match(text), _SETTING.match(text)
    if section.kind not in _SETTINGS:
        section.items.append((at, text))
    elif item and (item[1].lower() == "rule") == (section.kind == "ruleblock"):
        section.items.append((at, item[2]))
        block.closes_rules |= section.kind == "ruleblock" and bool(found["closed"])
    elif setting:
        reader.note(section, at, setting[1], setting[2], _SETTINGS[section.kind])
    else:
        wanted = "RULE" if section.kind == "ruleblock" else "TERM"
        raise reader.expected(at, f"a {wanted} or a setting", text)
