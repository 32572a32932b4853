"""Branch and bound over the corners, for one end of a probability's range.

Some member gives the event more than t, given the evidence, exactly if the gamble "1 - t if it
holds, else -t" has a positive mean in that member. A member that rules the evidence out has a mean
of zero, and so never counts.
"""

from __future__ import annotations

import heapq
import math
from itertools import count

import numpy as np

from likely.arrays import Floats
from likely.inference.credal.members import Member, Members
from likely.inference.credal.relaxation import Advice, Relaxation, Sweep
from likely.inference.credal.tasks import Task
from likely.structure.credal import Sets

Branch = tuple[tuple[int, int, Floats], ...]  # Each table and row that is narrowed to a face.

_MARGIN = 1e-11  # A branch that cannot beat the best member by this share is dropped.
_CLIMBS = 50
_HALVINGS = 16


class Search:
    """`sign` is 1 for the upper end and -1 for the lower. `inner` is the best value reached."""

    def __init__(
        self, task: Task, relaxation: Relaxation, members: Members, start: float, sign: int
    ) -> None:
        self._task, self._relaxation, self._members, self._sign = task, relaxation, members, sign
        self.inner = start
        self._best: Member = {}
        self._climbed: Member | None = None
        self._spent = 0.0
        self._numbers = count()
        self._open: list[tuple[float, int, Branch]] = [(0.0, next(self._numbers), ())]

    def run(self, work: float) -> float:
        """A value that no member passes. It is `inner` if the search ends within the work."""
        while self._open and self._spent + len(self._open) * self._relaxation.work <= work:
            self._explore(heapq.heappop(self._open)[2])
        if self._open and self._climbed is None:  # Even the least effort looks at the root.
            self._explore(heapq.heappop(self._open)[2])
        outer = self.inner
        for _, _, branch in sorted(self._open):
            outer = self._limit(self._sets_of(branch), outer)
        return outer

    def _explore(self, branch: Branch) -> None:
        sets = self._sets_of(branch)
        while True:
            sweep = self._sweep(self.inner, sets)
            if sweep is None:
                return
            advice = self._relaxation.advice(sweep, sets)
            self._spent += 2 * self._relaxation.work
            # A table that the relaxation forgot still has to lie within the branch.
            unseen = {at: its.centre() for at, its in sets.items() if at not in advice.tables}
            if not (self._improves(advice.tables | unseen) or self._climbs()):
                break
        if split := _worst_row(advice, sets):
            for face in sets[split[0]].faces(split[1]):
                child = (*branch, (*split, face))
                heapq.heappush(self._open, (-sweep.log_gain, next(self._numbers), child))

    def _sets_of(self, branch: Branch) -> dict[int, Sets]:
        sets = dict(self._task.sets)
        for table, row, face in branch:
            sets[table] = sets[table].with_row(row, face)
        return sets

    def _sweep(self, level: float, sets: dict[int, Sets]) -> Sweep | None:
        """None if no member of the sets can pass the level."""
        level *= 1 + self._sign * _MARGIN
        if level >= 1 if self._sign > 0 else level <= 0:
            return None
        self._spent += self._relaxation.work
        gamble = self._sign * np.where(self._task.true, 1 - level, -level)
        sweep = self._relaxation.forward(gamble, sets)
        return sweep if sweep.log_gain > -math.inf else None

    def _improves(self, member: Member) -> bool:
        self._spent += self._members.work
        value = self._members.probability(member)
        if not self._sign * (value - self.inner) > 1e-14 * self.inner:
            return False
        self.inner, self._best = value, member
        return True

    def _climbs(self) -> bool:
        """Whether local steps improve on a best member that has not had them yet."""
        start = self._best
        if start is self._climbed:
            return False
        for _ in range(_CLIMBS):
            self._spent += 6 * self._members.work + self._relaxation.work
            if not any(map(self._improves, self._members.neighbours(self._best, self._sign))):
                break
        self._climbed = self._best
        return self._best is not start

    def _limit(self, sets: dict[int, Sets], level: float) -> float:
        """The level, or one beyond it that the relaxation proves for these sets."""
        if self._sweep(level, sets) is None:
            return level
        proved = float(self._sign > 0)
        for _ in range(_HALVINGS):
            middle = _between(level, proved)
            level, proved = (middle, proved) if self._sweep(middle, sets) else (level, middle)
        return min(proved * (1 + self._sign * _MARGIN), 1.0)


def _between(level: float, proved: float) -> float:
    """Halfway, by ratio where the two are far apart, so that small bounds get their digits."""
    least, most = sorted((level, proved))
    return most / 8 if least < most / 64 else (least + most) / 2


def _worst_row(advice: Advice, sets: dict[int, Sets]) -> tuple[int, int] | None:
    """The open row with the greatest regret. None if a single member is left."""
    worst, found = -1.0, None
    for table, its_sets in sets.items():
        regrets = np.where(its_sets.is_open, np.fmax(advice.regrets.get(table, 0.0), 0.0), -1.0)
        row = int(regrets.argmax())
        if regrets[row] > worst:
            worst, found = regrets[row], (table, row)
    return found
