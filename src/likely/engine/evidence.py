"""Evidence as the engine takes it. Each state of each variable has a slot, in order."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from likely.arrays import Flags, Floats, Ints

# A weight of at most 1 for each state of some variables.
Weights = Mapping[int, Floats]
UNWEIGHTED: Weights = MappingProxyType({})

_TWO_RANGES = struct.Struct("<4I").pack


def all_but(first_slot: int, states: int, state: int) -> bytes:
    """The slots that observing one state excludes, as packed ranges that can be concatenated."""
    return _TWO_RANGES(first_slot, first_slot + state, first_slot + state + 1, first_slot + states)


def outside(first_slot: int, allowed: Flags) -> bytes:
    """The slots that a set of states excludes."""
    padded = np.concatenate(([True], allowed, [True]))
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    return (edges + first_slot).astype("<u4").tobytes()


def allowed_states(excluded: bytes, first_slot: int, states: int) -> list[int]:
    """The states of a variable that are not excluded."""
    ranges = np.frombuffer(excluded, "<u4").reshape(-1, 2)
    slots = first_slot + np.arange(states)
    is_excluded = (ranges[:, :1] <= slots) & (slots < ranges[:, 1:])
    return np.flatnonzero(~is_excluded.any(axis=0)).tolist()


def slot_weights(slots: Ints, excluded: bytes, weights: Weights) -> Floats:
    """The evidence as one number for each slot."""
    numbers = np.ones(slots[-1])
    for variable, its_weights in weights.items():
        numbers[slots[variable] : slots[variable + 1]] = its_weights
    for start, stop in np.frombuffer(excluded, "<u4").reshape(-1, 2):
        numbers[start:stop] = 0
    return numbers
