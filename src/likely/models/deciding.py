"""The methods of a network with decisions and utilities."""

from __future__ import annotations

from likely.models.described import Described
from likely.structure.descriptions import NetworkDescription


class Deciding(Described[NetworkDescription]):
    __slots__ = ()
