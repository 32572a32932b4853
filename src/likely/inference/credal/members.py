"""Single networks within the ranges, on the engine. Their answers are the inner bounds."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from likely.arrays import Floats, starts_of
from likely.engine.evidence import outside
from likely.engine.plan import Plan
from likely.engine.problem import Problem
from likely.inference.credal.tasks import Task

Member = Mapping[int, Floats]  # The rows of the tables that are not at their centre.


class Members:
    def __init__(self, task: Task) -> None:
        self._task = task
        self._slots = starts_of(task.sizes).tolist()
        scopes = [(*parents, variable) for variable, parents in enumerate(task.parents)]
        self._shapes = [[task.sizes[variable] for variable in scope] for scope in scopes]
        watched = sorted({task.target, *task.weights})
        problem = Problem(np.array(task.sizes), scopes, self._tables({}), watched)
        self._plan = Plan(replace(problem, wanted=[task.target]), runs=20, steady=True)
        self.work = 40 + 2 * len(scopes) + self._plan.work / 1000  # In microseconds, roughly.

    def _tables(self, member: Member) -> list[Floats]:
        pairs = enumerate(zip(self._task.tables, self._shapes, strict=True))
        return [member.get(at, table).reshape(shape) for at, (table, shape) in pairs]

    def probability(self, member: Member) -> float:
        """NaN if this member rules the evidence out."""
        plan = self._plan.with_tables(self._tables(member))
        log_total, marginal = plan.run(b"", self._task.weights)
        if log_total == -math.inf:
            return math.nan
        true = float(marginal[self._task.true].sum())
        return true / (true + float(marginal[~self._task.true].sum()))

    def neighbours(self, member: Member, sign: int) -> Iterator[Member]:
        """Members that the derivatives favour: with all tables changed, then with ever fewer.

        A change to one table alone is sure to move the probability in the direction of `sign`.
        """
        plan = self._derivatives.with_tables(self._tables(member))
        slopes = []
        for states in (self._task.true, ~self._task.true):
            excluded = outside(self._slots[self._task.target], states)
            log_total, results = plan.run(excluded, self._task.weights)
            if log_total == -math.inf:
                return
            slopes.append(plan.machine.in_given_order(results))
        starts = starts_of([table.size for table in self._task.tables])
        moves = []
        for at, sets in self._task.sets.items():
            table = member.get(at, self._task.tables[at])
            true, false = (
                each[starts[at] : starts[at + 1]].reshape(table.shape) for each in slopes
            )
            with np.errstate(all="ignore"):
                slope = sign * (true / (true * table).sum() - false / (false * table).sum())
                best = sets.best(slope)
                if (gain := float((slope * (best - table)).sum())) > 1e-12:
                    moves.append((-gain, at, best))
        moves.sort(key=lambda move: move[:2])
        while moves:
            yield {**member, **{at: table for _, at, table in moves}}
            del moves[len(moves) // 2 :]

    @cached_property
    def _derivatives(self) -> Plan:
        problem = replace(self._plan.problem, wanted=(), families=True, derivatives=True)
        return Plan(problem, runs=20, steady=True)
