"""Drop the packs that the zeros in the tables make useless, whatever the evidence.

A forward pass marks the entries that can be other than zero, and a backward pass those on which a
result depends. Only packs with a lane that is both remain.
"""

from __future__ import annotations

import numpy as np

from likely.arrays import Array, Flags, Floats, Ints, Record
from likely.engine.addresses import Places, place_steps
from likely.engine.schedule import TARGET, Schedule, X, Y
from likely.engine.tiles import MASK, TILE, Program
from likely.jit import Kernel, inner

_POSSIBLE, _NEEDED = 1, 2
_WORTHWHILE = 0.6  # An operation is thinned if at most this share of its work remains.


def thinned(
    program: Program, places: Places, steps: Schedule, constants: Floats, room: float
) -> tuple[Program, Flags] | None:
    """The thinner program, and the tables of which it leaves entries unwritten.

    None if that gains nothing, or takes more than `room` bytes. The program must have no pins.
    """
    tables, length = place_steps(places, steps, np.ones(len(steps.tables), np.bool_))
    if length > room:
        return None
    addresses = tables["address"].copy()
    marks = np.zeros(length, np.uint8)
    first_result, first_constant = places.results[0], places.results[-1]
    marks[:first_result] = _POSSIBLE
    marks[first_result:first_constant] = _NEEDED
    marks[first_constant : first_constant + len(constants)] = constants > 0
    tiles, lists = program
    remaining = _mark.compiled(tiles, lists, addresses, marks)

    targets = tiles["target"]
    before = np.bincount(targets, program.packs, len(tables))
    lasting = np.bincount(targets, remaining, len(tables)) < _WORTHWHILE * before
    thins = lasting[targets]
    added = int(remaining[thins].sum())
    if not lasting.any() or length + added * lists[0].nbytes > room:
        return None
    # A tile becomes one tile for each number of terms that its outputs are left with.
    most_tiles = np.where(thins, np.minimum(tiles["outputs"], tiles["terms"] + 1), 1).sum()
    new_tiles = np.empty(int(most_tiles), TILE)
    new_lists = np.empty((len(lists) + added, 4), np.uint32)
    new_lists[: len(lists)] = lists
    made = _thin.compiled(tiles, new_lists, len(lists), addresses, marks, thins, new_tiles)
    return Program(new_tiles[:made].copy(), new_lists), lasting


@inner
def _visit(
    tile: Record, lists: Array, output: int, term: int, addresses: Ints, marks: Array, back: bool
) -> bool:
    """Spread marks through one pack, forwards or back. True if any of its lanes counts."""
    target = addresses[tile["target"]] + tile["target_at"] + lists[output, TARGET]
    x = addresses[tile["x"]] + tile["x_at"] + lists[output, X] + lists[term, X]
    y = addresses[tile["y"]] + tile["y_at"] + lists[output, Y] + lists[term, Y]
    mask, found = lists[output, MASK] & lists[term, MASK], 0
    while mask:
        counts = marks[x] & marks[y] & _POSSIBLE
        if back:
            counts &= marks[target] // _NEEDED
            marks[x] |= counts * _NEEDED
            marks[y] |= counts * _NEEDED
        else:
            marks[target] |= counts
        found |= counts
        target += tile["target_step"]
        x += tile["x_step"]
        y += tile["y_step"]
        mask >>= 1
    return found > 0


@inner
def _is_read(tile: Record, lists: Array, output: int, addresses: Ints, marks: Array) -> bool:
    """Whether an output holds an entry that is both possible and needed."""
    target = addresses[tile["target"]] + tile["target_at"] + lists[output, TARGET]
    mask, found = lists[output, MASK], False
    while mask:
        found |= marks[target] == _POSSIBLE | _NEEDED
        target += tile["target_step"]
        mask >>= 1
    return found


@Kernel
def _mark(tiles: Array, lists: Array, addresses: Ints, marks: Array) -> Floats:
    """Spread both marks, and give the work that remains in each tile."""
    remaining = np.zeros(len(tiles))
    for turn in range(2 * len(tiles)):
        back = turn >= len(tiles)
        at = 2 * len(tiles) - 1 - turn if back else turn
        tile = tiles[at]
        for output in range(tile["first_output"], tile["first_output"] + tile["outputs"]):
            if back and not _is_read(tile, lists, output, addresses, marks):
                continue
            work = 1
            for term in range(tile["first_term"], tile["first_term"] + tile["terms"]):
                work += _visit(tile, lists, output, term, addresses, marks, back)
            remaining[at] += work * back
    return remaining


@Kernel
def _thin(
    tiles: Array, lists: Array, listed: int, addresses: Ints, marks: Array, thins: Flags, new: Array
) -> int:
    made = 0
    for at in range(len(tiles)):
        tile = tiles[at]
        if not thins[at]:
            new[made] = tile
            made += 1
            continue
        first_output, first_term, first_made = tile["first_output"], tile["first_term"], made
        kept = np.zeros((tile["outputs"], tile["terms"] + 2), np.int64)  # A link, then the terms.
        heads = np.zeros(tile["terms"] + 1, np.int64)  # Outputs, linked by their count of terms.
        for i in range(tile["outputs"] - 1, -1, -1):
            if _is_read(tile, lists, first_output + i, addresses, marks):
                count = 0
                for term in range(first_term, first_term + tile["terms"]):
                    kept[i, 1 + count] = term
                    count += _visit(tile, lists, first_output + i, term, addresses, marks, True)
                kept[i, 0], heads[count] = heads[count], i + 1
        for count in range(len(heads)):
            # An operation's first tile always stays, to keep the bounds of its target.
            is_guard = tile["opens"] and made == first_made and count == len(heads) - 1
            if not heads[count] and not is_guard:
                continue
            new[made] = tile
            part = new[made]
            part["opens"] = tile["opens"] and made == first_made
            part["splits"] = tile["splits"] and made == first_made
            part["first_output"], part["terms"], part["advance"] = listed, count, count
            link = heads[count]
            while link:
                _copy_row(lists, first_output + link - 1, listed)
                listed, link = listed + 1, kept[link - 1, 0]
            part["outputs"], part["first_term"] = listed - part["first_output"], listed
            link = heads[count]
            while link:
                for j in range(count):
                    _copy_row(lists, kept[link - 1, 1 + j], listed + j)
                listed, link = listed + count, kept[link - 1, 0]
            made += 1
    return made


@inner
def _copy_row(lists: Array, source: int, destination: int) -> None:
    for column in range(4):
        lists[destination, column] = lists[source, column]
