"""Models that stand for a description, and so can be saved."""

from __future__ import annotations

from os import PathLike
from typing import Any, Generic, Self, TypeVar

from likely.errors import listing
from likely.formats import write_model
from likely.inference.credal.contexts import ranged_context
from likely.inference.expansion import full_table
from likely.inference.factors import factors_of
from likely.inference.queries import Context
from likely.models.model import Model
from likely.structure.descriptions import Description, Notes

D = TypeVar("D", bound=Description)


class Described(Model, Generic[D]):
    __slots__ = ("_description",)
    _description: D

    def _describe(self, description: D) -> None:
        context = ranged_context(description) or Context(
            description.variables, factors_of(description)
        )
        self._set(_description=description, _context=context)

    @classmethod
    def _from(cls, description: D) -> Self:
        model = cls.__new__(cls)
        model._describe(description)
        return model

    @property
    def _source(self) -> D:
        return self._description

    def _with_source(self, description: D) -> Self:
        return self._from(description)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._from, (self._description,)

    @property
    def notes(self) -> Notes:
        """The titles, descriptions and positions that came with the model."""
        return self._description.notes

    def save(self, path: str | PathLike[str], *, expand: bool = False) -> None:
        """Write the model in the format that the file's ending names, or refuse and write nothing.

        With `expand`, nodes of a kind that the format lacks are written as full tables.
        """
        write_model(self._description, path, full_table, expand=expand)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} over {listing(self.variables, 8)}>"
