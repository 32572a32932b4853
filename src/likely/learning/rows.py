"""Rows of data as the positions of their states."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from likely.arrays import Array, Floats


@dataclass(frozen=True, eq=False)
class Rows:
    """`codes[variable, row]` is negative for a blank. Without `weights`, each row counts once."""

    codes: Array
    weights: Floats | None = None

    def __len__(self) -> int:
        return self.codes.shape[1]

    @property
    def nbytes(self) -> int:
        return self.codes.nbytes + (0 if self.weights is None else self.weights.nbytes)

    @property
    def multiples(self) -> Floats:
        return np.ones(len(self)) if self.weights is None else self.weights

    def taken(self, positions: Array) -> Rows:
        weights = None if self.weights is None else self.weights[positions]
        return Rows(self.codes.take(positions, axis=1), weights)

    def hashes(self) -> Array:
        """64 bits that stand for each row's cells."""
        hashes = np.zeros(len(self), np.uint64)
        for cells in self.codes:
            hashes += cells.astype(np.uint64) + np.uint64(2)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(29)
        return hashes

    def distinct(self) -> Rows:
        """Equal rows as one, with the sum of their weights."""
        _, first, groups = np.unique(self.hashes(), return_index=True, return_inverse=True)
        weights = np.bincount(groups, self.weights, len(first)).astype(float)
        return Rows(self.codes.take(first, axis=1), weights)


def joined(parts: list[Rows]) -> Rows:
    if len(parts) == 1:
        return parts[0]
    weighted = any(part.weights is not None for part in parts)
    weights = np.concatenate([part.multiples for part in parts]) if weighted else None
    return Rows(np.concatenate([part.codes for part in parts], axis=1), weights)


@dataclass(frozen=True, eq=False)
class Census:
    """How many rows there are, what they weigh, and how many blanks each variable has."""

    rows: int
    weight: float
    blanks: Array
    is_fractional: bool  # Whether some weight is no whole number.

    def __add__(self, other: Census) -> Census:
        return Census(
            self.rows + other.rows,
            self.weight + other.weight,
            self.blanks + other.blanks,
            self.is_fractional or other.is_fractional,
        )


def census_of(rows: Rows) -> Census:
    blanks = np.zeros(len(rows.codes), np.int64)
    for variable in np.flatnonzero(rows.codes.min(axis=1, initial=0) < 0):
        blanks[variable] = np.count_nonzero(rows.codes[variable] < 0)
    if rows.weights is None:
        return Census(len(rows), len(rows), blanks, False)
    return Census(len(rows), float(rows.weights.sum()), blanks, bool((rows.weights % 1).any()))
