"""Choose and keep plans.

A wide plan serves any evidence. A narrow one serves evidence on one set of variables, and is
pruned and sliced for it. Whichever kind a caller's questions would have repaid gets built.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Hashable
from typing import TypeVar

from likely.engine.plan import Plan
from likely.engine.tree import Tree
from likely.errors import TooLarge
from likely.inference.circuits import Gate
from likely.inference.factors import Factors, with_gates
from likely.inference.goals import Goal, pose
from likely.resources import current_limits

Key = TypeVar("Key")
Kept = TypeVar("Kept")
Pattern = tuple[Collection[int], Collection[int]]  # The touched variables, and the fixed ones.

_MOST_REMEMBERED = 512
# In the units of `Machine.work`, about a nanosecond each.
_PLANNING, _PLANNING_PER_TABLE = 1e5, 5e3
_NEGLIGIBLE_WORK = 1e4
_MOST_WIDE_PRODUCTS = 1e9


def remember(cache: dict[Key, Kept], key: Key, value: Kept) -> Kept:
    """Add to a cache of bounded size, safely among threads."""
    if len(cache) >= _MOST_REMEMBERED:
        for old in list(cache)[: _MOST_REMEMBERED // 2]:
            cache.pop(old, None)
    cache[key] = value
    return value


class Planner:
    """All the plans of one model, within the memory limit."""

    def __init__(self, factors: Factors, visible: int) -> None:
        self.factors = factors
        self.visible = visible
        self._plans: dict[Hashable, Plan] = {}
        self.wide_tree: Tree | None = None  # Serves every goal without gates that only sums.
        self._choices: dict[Hashable, Choice] = {}
        self._lock = threading.Lock()

    def choice(self, goal: Goal, gates: tuple[Gate, ...]) -> Choice:
        key = goal, gates, current_limits()
        return self._choices.get(key) or remember(self._choices, key, Choice(self, goal, gates))

    def branch(self, factors: Factors) -> Planner:
        """The planner of a changed model. The two share one memory limit, but no plan."""
        branch = Planner(factors, self.visible)
        branch._plans, branch._lock = self._plans, self._lock
        return branch

    def kept(self, key: Hashable) -> Plan | None:
        return self._plans.get((self, key))

    def keep(self, key: Hashable, plan: Plan) -> Plan:
        with self._lock:
            held = sum(kept.nbytes for kept in self._plans.values()) + plan.nbytes
            room = plan.limits.memory_for(held)
            while self._plans and held > room:
                held -= self._plans.pop(next(iter(self._plans))).nbytes
            return remember(self._plans, (self, key), plan)


class Choice:
    """The plans for one goal, under the limits that held when it was made."""

    def __init__(self, planner: Planner, goal: Goal, gates: tuple[Gate, ...]) -> None:
        self.limits = current_limits()
        self.for_any_evidence: Plan | None = None  # Set when nothing could be noticeably faster.
        self.factors = with_gates(planner.factors, gates)
        self._planner = planner
        self._goal = goal
        self._shares_tree = not (gates or goal.kept or goal.maximised or goal.traced)
        self._price = _PLANNING + _PLANNING_PER_TABLE * len(self.factors.scopes)
        self._narrow_price = self._price  # What the last narrow plan cost to make and run once.
        self._spent: dict[Hashable, float] = {}  # On the wide plan, by the pattern of evidence.
        self._spent_on_narrow = 0.0
        self._narrow_count = 0
        self._wide_fits = True
        # With nothing to prune, a narrow plan would cost as much to make as the wide one.
        self._unprunable = len(goal.wanted) + len(goal.maximised) >= planner.visible
        self._unprunable |= not self.factors.directed

    def plan(self, key: Hashable, pattern: Callable[[], Pattern]) -> Plan:
        """A plan for evidence with this pattern, which `key` stands for."""
        if narrow := self._planner.kept((self, key)):
            return narrow
        if wide := self.wide():
            # Ties and samples must not depend on what was asked before.
            if self._goal.traced:
                return wide
            spent = remember(self._spent, key, self._spent.get(key, 0.0) + wide.work)
            if spent < self._narrow_price + self._unprunable * 8 * wide.work:
                return wide
        narrow = self._narrow(*pattern())
        if wide and wide.work < narrow.work:
            remember(self._spent, key, -float("inf"))
            return wide
        return self._planner.keep((self, key), narrow)

    def wide(self) -> Plan | None:
        """The wide plan, if it is affordable and has been earned."""
        return self._planner.kept(self) or (self._new_wide() if self._has_earned_wide() else None)

    def _has_earned_wide(self) -> bool:
        if not self._wide_fits:
            return False
        if self._goal.traced:
            return bool(self._goal.maximised) and self._unprunable
        return self._unprunable or (self._narrow_count > 1 and self._spent_on_narrow > self._price)

    def _new_wide(self) -> Plan | None:
        planner, factors = self._planner, self.factors
        gates = range(len(planner.factors.sizes), len(factors.sizes))
        problem = pose(factors, self._goal, [*range(planner.visible), *gates])
        ceiling = _MOST_WIDE_PRODUCTS if self._unprunable else 30 * self._narrow_price
        tree = planner.wide_tree if self._shares_tree else None
        try:
            plan = Plan(problem, tree=tree, ceiling=ceiling, steady=self._goal.traced)
        except TooLarge:
            self._wide_fits = False
            return None
        if self._shares_tree:
            planner.wide_tree = plan.tree
        if plan.work < _NEGLIGIBLE_WORK:
            self.for_any_evidence = plan
        return planner.keep(self, plan)

    def _narrow(self, touched: Collection[int], fixed: Collection[int]) -> Plan:
        problem = pose(self.factors, self._goal, touched, fixed)
        plan = Plan(problem, steady=self._goal.traced)
        self._narrow_price = _PLANNING + _PLANNING_PER_TABLE * len(problem.scopes) + 2 * plan.work
        self._spent_on_narrow += self._narrow_price
        self._narrow_count += 1
        return plan
