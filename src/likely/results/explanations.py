"""The working of an answer."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

from likely.errors import FileFormatError
from likely.formats.files import atomic_write, ending_of
from likely.results.tables import Table
from likely.views.documents import Step, as_text
from likely.views.documents_html import as_html, as_page
from likely.views.documents_latex import as_document, as_latex


@dataclass(frozen=True, repr=False)
class Explanation:
    """`answer` is what `p` gives, or `dist` where the question asks for a table."""

    heading: str
    answer: float | Table
    steps: tuple[Step, ...]

    def to_text(self) -> str:
        return as_text(self.heading, self.steps)

    def to_html(self, *, whole: bool = False) -> str:
        """A fragment to put in a page or, with `whole`, a page of its own."""
        body = as_html(self.heading, self.steps)
        return as_page(self.heading, body) if whole else body

    def to_latex(self, *, whole: bool = False) -> str:
        """A fragment that needs no package or, with `whole`, a document of its own."""
        body = as_latex(self.heading, self.steps)
        return as_document(body) if whole else body

    def to_dict(self) -> dict[str, Any]:
        """Plain data, fit for JSON. A block is text, an equation's `sides` or a table's `rows`."""
        answer = self.answer if isinstance(self.answer, float) else list(self.answer.items())
        return {"heading": self.heading, "answer": answer, "steps": list(map(asdict, self.steps))}

    def save(self, path: str | PathLike[str]) -> None:
        """Write a .txt, .html or .tex file."""
        ending = ending_of(path)
        if ending not in (".txt", ".html", ".htm", ".tex"):
            raise FileFormatError(f"Cannot save {path}: use one of .txt, .html, .tex.")
        whole = self.to_latex if ending == ".tex" else self.to_html
        text = self.to_text() + "\n" if ending == ".txt" else whole(whole=True)
        with atomic_write(path) as file:
            file.write(text.encode())

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return self.to_html()
