"""Search over orders of the variables, in which each takes its best candidate among earlier ones.

A step moves one variable to its best place. From a local optimum, a kick upsets a few related
variables, and the outcome is kept unless it is worse.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from likely.arrays import Array, Floats, Ints
from likely.jit import Kernel, inlined, inner

_MOST_KICKED = 6
_NEAR_CANDIDATES = 12


class Candidates(NamedTuple):
    """Sets of parents, each variable's best first. Its last is the one that the user requires."""

    starts: Ints
    parents: Array  # A row for each candidate, ended by -1.
    scores: Floats
    regrets: Floats  # How far behind the best graph was the best one seen with this candidate.


class _State(NamedTuple):
    order: Ints
    places: Ints
    chosen: Ints
    waiting: Ints  # Whether a variable might have a better place.
    pulled: Ints
    own: Ints  # For the variable being weighed: its candidate in each place,
    theirs: Ints  # each other variable's candidate once it has been passed,
    gains: Floats  # and what each place would gain.
    first_with: Array  # [parent, child]: the first candidate with that arc.
    random: Ints


def improve_order(pool: Candidates, order: Ints, kicks: int, tolerance: float, seed: int) -> Ints:
    """Improve `order` in place, and give each variable's candidate in it."""
    count = len(order)
    places, chosen, waiting, pulled, own, theirs, *kept = np.zeros((8, count), np.int64)
    gains, first_with = np.zeros(count), np.zeros((count, count), np.int32)
    random = np.array([seed % 2147483646 + 1])
    state = _State(order, places, chosen, waiting, pulled, own, theirs, gains, first_with, random)
    _search.sized(200 * kicks * count)(pool, state, kept[0], kept[1], kicks, tolerance)
    return chosen


@Kernel.without_allocation
def _search(
    pool: Candidates,
    state: _State,
    kept_order: Ints,
    kept_chosen: Ints,
    kicks: int,
    tolerance: float,
) -> None:
    order, chosen, count, best = state.order, state.chosen, len(state.order), -math.inf
    _begin(pool, state)
    for kick in range(kicks + 1):
        behind = -_kick(pool, state) if kick else 0.0
        _descend(pool, state, behind, tolerance)
        total = 0.0
        for variable in range(count):
            total += pool.scores[chosen[variable]]
        is_kept = total >= best - tolerance
        best = max(best, total)
        for at in range(count):
            if is_kept:
                kept_order[at], kept_chosen[at] = order[at], chosen[at]
            order[at], chosen[at] = kept_order[at], kept_chosen[at]
            state.places[order[at]] = at


@inner
def _begin(pool: Candidates, state: _State) -> None:
    count = len(state.order)
    for at in range(count):
        state.places[state.order[at]] = at
    for child in range(count):
        for parent in range(count):
            state.first_with[parent, child] = pool.starts[child + 1]
        for candidate in range(pool.starts[child + 1] - 1, pool.starts[child] - 1, -1):
            for parent in pool.parents[candidate]:
                if parent >= 0:
                    state.first_with[parent, child] = candidate
            if _fits(pool.parents, candidate, state.places, state.places[child], -1, False):
                state.chosen[child] = candidate
        state.waiting[child] = 1


@inlined
def _below(random: Ints, limit: int) -> int:
    random[0] = random[0] * 48271 % 2147483647
    return random[0] * limit >> 31


@inlined
def _fits(parents: Array, candidate: int, places: Ints, place: int, moved: int, has: bool) -> bool:
    """Whether the parents all come before `place`. For `moved`, that is as `has` says."""
    at = 0
    while parents[candidate, at] >= 0:
        parent = parents[candidate, at]
        if not (has if parent == moved else places[parent] < place):
            return False
        at += 1
    return True


@inner
def _weigh(pool: Candidates, state: _State, variable: int) -> tuple[int, int]:
    """Fill in `own`, `theirs` and `gains`, and give the range of places that are possible."""
    starts, parents, scores = pool.starts, pool.parents, pool.scores
    order, places, chosen, gains = state.order, state.places, state.chosen, state.gains
    count, here, low = len(order), places[variable], len(order)
    for candidate in range(starts[variable], starts[variable + 1]):
        earliest, at = 0, 0
        while earliest < low and parents[candidate, at] >= 0:
            place = places[parents[candidate, at]]
            earliest = max(earliest, place + (place < here))
            at += 1
        while low > earliest:
            low -= 1
            state.own[low] = candidate
    high = count
    for step in (-1, 1):
        gain, place = -scores[chosen[variable]], here + step
        while low <= place < high:
            other = order[place]
            candidate = now = chosen[other]
            if state.first_with[variable, other] <= now:
                candidate = state.first_with[variable, other] if step < 0 else now
                while candidate < starts[other + 1] and not _fits(
                    parents, candidate, places, place, variable, step < 0
                ):
                    candidate += 1
                if candidate == starts[other + 1]:
                    high = place
                    break
                gain += scores[candidate] - scores[now]
            state.theirs[other], gains[place] = candidate, gain + scores[state.own[place]]
            place += step
    gains[here] = 0.0
    return low, high


@inner
def _move(pool: Candidates, state: _State, variable: int, target: int, wakes: bool) -> None:
    """Put the variable just weighed in its new place."""
    order, places = state.order, state.places
    step = 1 if target > places[variable] else -1
    state.theirs[variable] = state.own[target]
    for place in range(places[variable], target + step, step):
        moved = order[place] = variable if place == target else order[place + step]
        places[moved] = place
        if wakes and state.theirs[moved] != state.chosen[moved]:
            state.waiting[moved] = 1
            _flag(pool.parents, state.chosen[moved], state.waiting)
            _flag(pool.parents, state.theirs[moved], state.waiting)
        state.chosen[moved] = state.theirs[moved]


@inner
def _descend(pool: Candidates, state: _State, behind: float, tolerance: float) -> None:
    count, gains, regrets = len(state.order), state.gains, pool.regrets
    variable, idle = _below(state.random, count), 0
    while idle < count:
        variable, idle = variable + 1 if variable + 1 < count else 0, idle + 1
        if not state.waiting[variable]:
            continue
        low, high = _weigh(pool, state, variable)
        best, ties = 0.0, 0
        for place in range(low, high):
            best = max(best, gains[place])
        for place in range(low, high):
            ties += gains[place] >= best - tolerance / 4
            regret, own, other = behind - gains[place], state.own[place], state.order[place]
            regrets[own] = min(regrets[own], regret)
            if other != variable:
                regrets[state.theirs[other]] = min(regrets[state.theirs[other]], regret)
        target, skipped = low - 1, _below(state.random, ties)
        while skipped >= 0:  # A random one of the best places, to drift across plateaus.
            target += 1
            skipped -= gains[target] >= best - tolerance / 4
        behind -= gains[target]
        _move(pool, state, variable, target, best > tolerance)
        state.waiting[variable], idle = 0, 0


@inner
def _kick(pool: Candidates, state: _State) -> float:
    """Upset a few related variables, and give the gain."""
    variable, gain = _below(state.random, len(state.order)), 0.0
    pulls = _below(state.random, 4) > 0
    for _ in range(1 + _below(state.random, 3 if pulls else _MOST_KICKED)):
        first = pool.starts[variable]
        if pulls and state.chosen[variable] > first:
            candidate = first + _below(state.random, state.chosen[variable] - first)
            gain += _pull(pool, state, variable, candidate)
        else:
            gain += _put(pool, state, variable, _below(state.random, len(state.order)))
            near = min(pool.starts[variable + 1] - first, _NEAR_CANDIDATES)
            candidate = first + _below(state.random, near)
        size = 0
        while pool.parents[candidate, size] >= 0:
            size += 1
        if size:
            variable = pool.parents[candidate, _below(state.random, size)]
    return gain


@inner
def _pull(pool: Candidates, state: _State, variable: int, candidate: int) -> float:
    """Bring a candidate's parents ahead of the variable, and their ancestors with them."""
    order, pulled, here = state.order, state.pulled, state.places[variable]
    for place in range(len(order)):
        pulled[place] = 0
    _flag(pool.parents, candidate, pulled)
    for place in range(len(order) - 1, here, -1):
        if pulled[order[place]]:
            _flag(pool.parents, state.chosen[order[place]], pulled)
    gain = 0.0
    for place in range(here + 1, len(order)):
        if pulled[order[place]]:
            gain += _put(pool, state, order[place], state.places[variable])
    return gain


@inner
def _put(pool: Candidates, state: _State, variable: int, place: int) -> float:
    """Move a variable as near to this place as the required arcs allow, and give the gain."""
    low, high = _weigh(pool, state, variable)
    target = min(max(place, low), high - 1)
    _move(pool, state, variable, target, True)
    return state.gains[target]


@inlined
def _flag(parents: Array, candidate: int, flags: Ints) -> None:
    at = 0
    while parents[candidate, at] >= 0:
        flags[parents[candidate, at]] = 1
        at += 1
