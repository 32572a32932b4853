"""The text of a file, and errors that point into it."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from likely.arrays import Floats
from likely.errors import FileFormatError, ModelError
from likely.formats.files import FilePath

_NUMBER = re.compile(r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?")


class InvalidModelFile(FileFormatError, ModelError):
    """The file is well formed, but the model in it is not valid."""


class Source:
    """A place `at` is an offset into `text`; its line is worked out only for a message."""

    def __init__(self, path: FilePath, text: str) -> None:
        self.path = path
        self.text = text

    def line(self, at: int) -> int:
        return self.text.count("\n", 0, at) + 1

    def place(self, at: int) -> str:
        return f"{self.path}, line {self.line(at)}"

    def error(self, at: int, message: str) -> FileFormatError:
        return FileFormatError(f"{self.place(at)}: {message}")

    def invalid(self, at: int, message: object) -> InvalidModelFile:
        return InvalidModelFile(f"{self.place(at)}: {message}", getattr(message, "variable", None))

    def expected(self, at: int, wanted: str, found: str) -> FileFormatError:
        return self.error(at, f"Expected {wanted}, found {self.excerpt(found)}.")

    def unsupported(self, at: int, what: str) -> FileFormatError:
        return self.error(at, f"{what}, which likely does not support.")

    def excerpt(self, text: str) -> str:
        """Some text of the file, short enough for a message."""
        line = text.strip().partition("\n")[0].strip()
        return repr(line[:60] + "..." * (len(line) > 60)) if line else "nothing"

    def find(self, word: str, at: int) -> int:
        """The place of a word that stands at or after `at`."""
        found = re.compile(rf"(?<![\w.]){re.escape(word[:100])}(?![\w.])").search(self.text, at)
        return found.start() if found else at

    def numbers(self, at: int, words: Sequence[str]) -> Floats:
        """The correctly rounded value of each word."""
        numbers = parse_numbers(words)
        if numbers is None:
            word = next(word for word in words if not _NUMBER.fullmatch(word))
            raise self.expected(self.find(word, at), "a number", word)
        return numbers

    def count(self, at: int, word: str, wanted: str) -> int:
        """A whole number that is not negative."""
        if not (word.isdecimal() and len(word) < 19):
            raise self.expected(at, wanted, word)
        return int(word)


def parse_numbers(words: Sequence[str]) -> Floats | None:
    """The value of each word, if all are numbers. Descriptions refuse NaN and infinity."""
    if "_" in "".join(words):  # Python alone reads 1_0 as ten.
        return None
    try:
        return np.fromiter(map(float, words), np.float64, len(words))
    except ValueError:
        return None


def coordinates(text: str) -> list[float]:
    """The numbers in a position, however it is punctuated."""
    return [number for word in _NUMBER.findall(text) if abs(number := float(word)) < 1e15]


def position_in(text: str) -> tuple[float, float] | None:
    numbers = coordinates(text)
    return (numbers[0], numbers[1]) if len(numbers) == 2 else None
