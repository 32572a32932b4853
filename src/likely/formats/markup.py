"""XML, read with the line of each element. No entity is expanded, and nothing is fetched."""

from __future__ import annotations

import re
from collections.abc import Iterator
from xml.parsers import expat

from likely.arrays import Floats
from likely.errors import FileFormatError, TooLarge
from likely.formats.files import FilePath
from likely.formats.source import Source

MAX_DEPTH = 100

# The text is decoded already, and XMLBIF 0.2 has a declaration that no parser accepts.
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*\?>", re.IGNORECASE)
_FORBIDDEN = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"})


class Element:
    """Tags and attribute names are in lower case, and tags lack their namespace prefix."""

    __slots__ = ("attributes", "children", "line", "pieces", "tag")

    def __init__(self, tag: str, attributes: dict[str, str], line: int) -> None:
        self.tag = tag.rpartition(":")[2].lower()
        self.attributes = (
            {k.lower(): v for k, v in attributes.items()} if attributes else attributes
        )
        self.line = line
        self.children: list[Element] = []
        self.pieces: list[str] = []

    @property
    def text(self) -> str:
        return "".join(self.pieces).strip()

    def all(self, *tags: str) -> list[Element]:
        return [child for child in self.children if child.tag in tags]

    def text_of(self, tag: str) -> str:
        """The text of a child that may be absent."""
        return next((child.text for child in self.children if child.tag == tag), "")

    def descendants(self) -> Iterator[Element]:
        for child in self.children:
            yield child
            yield from child.descendants()


class XmlSource(Source):
    """A parsed document, in which a place `at` is a line."""

    def __init__(self, path: FilePath, text: str, root_tag: str) -> None:
        super().__init__(path, text)
        self.root = self._parse()
        if self.root.tag != root_tag.lower():
            raise self.expected(self.root.line, f"the element <{root_tag}>", f"<{self.root.tag}>")

    def line(self, at: int) -> int:
        return max(at, 1)

    def find(self, word: str, at: int) -> int:
        return at

    def one(self, parent: Element, tag: str) -> Element:
        """The child that must be there exactly once."""
        found = parent.all(tag.lower())
        if len(found) != 1:
            at = found[1].line if found else parent.line
            raise self.error(at, f"Expected one <{tag}> in this element, found {len(found)}.")
        return found[0]

    def numbers_in(self, element: Element) -> Floats:
        return self.numbers(element.line, element.text.replace(",", " ").split())

    def _parse(self) -> Element:
        parser = expat.ParserCreate()
        parser.buffer_text = parser.specified_attributes = True
        open_elements = [Element("", {}, 0)]

        def start(tag: str, attributes: dict[str, str]) -> None:
            element = Element(tag, attributes, parser.CurrentLineNumber)
            if len(open_elements) > MAX_DEPTH:
                place = self.place(element.line)
                raise TooLarge(
                    f"{place}: Elements are nested past the limit of {MAX_DEPTH} levels."
                )
            open_elements[-1].children.append(element)
            open_elements.append(element)

        def refuse_entity(name: str, *_: object) -> None:
            raise self.unsupported(
                parser.CurrentLineNumber, f"The file has the XML entity {name!r}"
            )

        parser.StartElementHandler = start
        parser.EndElementHandler = lambda _: open_elements.pop()
        parser.CharacterDataHandler = lambda text: open_elements[-1].pieces.append(text)
        parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
        declaration = _DECLARATION.match(self.text)
        skipped = declaration[0] if declaration else ""
        try:
            parser.Parse("\n" * skipped.count("\n") + self.text[len(skipped) :], True)
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
            raise self.error(error.lineno, f"The XML is damaged or cut short: {cause}.") from None
        finally:  # These refer to the parser, and the cycle would keep the whole tree alive.
            parser.StartElementHandler = None
            parser.EntityDeclHandler = parser.SkippedEntityHandler = None
        return open_elements[0].children[0]


def escaped(text: str) -> str:
    """Text for an element or an attribute."""
    if forbidden := _FORBIDDEN.search(text):
        raise FileFormatError(f"XML cannot hold the character {forbidden[0]!r} in {text[:60]!r}.")
    return text.translate(_ESCAPES)
