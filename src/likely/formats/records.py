"""JSON objects whose fields are checked as they are taken."""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from itertools import chain
from typing import Any, TypeVar

import numpy as np

from likely.arrays import Floats
from likely.errors import FileFormatError, TooLarge, suggestion
from likely.structure.nodes import check_table_size

T = TypeVar("T")

_TYPE_NAMES: dict[type, str] = {
    str: "text",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


class Record:
    """An object, and the words for its `place` in messages."""

    def __init__(self, place: str, fields: object) -> None:
        self.place = place
        if not isinstance(fields, dict):
            raise self.error(f"Expected an object, found {_shown(fields)}.")
        self.fields: dict[str, Any] = fields
        self._asked: list[str] = []

    def error(self, message: str) -> FileFormatError:
        return FileFormatError(f"{self.place}: {message}")

    def take(self, key: str, kind: type[T], default: T | None = None) -> T:
        """A field of this type, which must be there unless it has a default."""
        self._asked.append(key)
        value = self.fields.get(key, default)
        if type(value) is not kind:
            found = _shown(value) if key in self.fields else "nothing"
            raise self.error(f'Expected {_TYPE_NAMES[kind]} as "{key}", found {found}.')
        return value

    def number(self, key: str, default: float) -> float:
        self._asked.append(key)
        value = self.fields.get(key, default)
        if type(value) not in (int, float) or not abs(value) < 1e300:
            raise self.error(f'Expected a number as "{key}", found {_shown(value)}.')
        return float(value)

    def texts(self, key: str) -> tuple[str, ...]:
        texts = self.take(key, list, [])
        if any(type(text) is not str for text in texts):
            raise self.error(f'Expected a list of names as "{key}", found {_shown(texts)}.')
        return tuple(texts)

    def records(self, key: str, *, optional: bool = False) -> list[Record]:
        items = enumerate(self.take(key, list, [] if optional else None), 1)
        return [Record(f'{self.place}, item {number} of "{key}"', item) for number, item in items]

    def table(self, key: str, rows: object, shape: Sequence[int]) -> Floats:
        """An array from a list of rows, each of which runs over the last axis."""
        check_table_size(f'{self.place}: "{key}"', shape)
        count, width = math.prod(shape[:-1]), shape[-1] if shape else 1
        if (
            isinstance(rows, list)
            and len(rows) == count
            and all(type(row) is list and len(row) == width for row in rows)
            and set(map(type, chain.from_iterable(rows))) <= {int, float}
        ):
            try:
                return np.fromiter(chain.from_iterable(rows), np.float64).reshape(shape)
            except OverflowError:
                raise self.error(f'A number in "{key}" is too large.') from None
        wanted = (
            f"{count:,} rows of {width:,} numbers" if count > 1 else f"a row of {width} numbers"
        )
        raise self.error(f'Expected {wanted} in "{key}", found {_shown(rows)}.')

    def finish(self) -> None:
        """Refuse a field that nobody took, since it may be a misspelt one that matters."""
        for key in self.fields:
            if key not in self._asked:
                raise self.error(f'The field "{key}" is unknown.{suggestion(key, self._asked)}')


def parse(place: str, text: str) -> Record:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key, value in pairs:
            if key in fields:
                raise FileFormatError(f'{place}: The field "{key}" is given twice in one object.')
            fields[key] = value
        return fields

    try:
        return Record(place, json.loads(text, object_pairs_hook=without_repeats))
    except json.JSONDecodeError as error:
        where = f"{place}, line {error.lineno}" if ", line " not in place else place
        raise FileFormatError(f"{where}: The JSON is damaged or cut short: {error.msg}.") from None
    except ValueError:
        raise FileFormatError(f"{place}: A whole number has thousands of digits.") from None
    except RecursionError:
        raise TooLarge(f"{place}: The JSON is nested hundreds of levels deep.") from None


def _shown(value: object) -> str:
    import reprlib

    return reprlib.repr(value)
