"""A plan solves one problem for any evidence. One that is used often gets better."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from itertools import product

import numpy as np

from likely.arrays import Floats
from likely.engine.evidence import UNWEIGHTED, Weights, all_but, allowed_states
from likely.engine.machine import Machine, Swept, exponentiated
from likely.engine.problem import Problem, leaves_of
from likely.engine.search import SEARCH_GAIN, search_tree
from likely.engine.slicing import fitted
from likely.engine.sweep import sweep
from likely.engine.tree import Tree
from likely.errors import TooLarge
from likely.progress import Progress
from likely.resources import current_limits

# After this many runs in all, search with the effort of this many runs. A search long enough to be
# noticed waits until the plan has had as many runs as it costs.
_IMPROVEMENTS = ((3, 40), (100, 400), (2000, 4000))
_UNNOTICED_WORK = 4e8
_IMPROVABLE_PRODUCTS = 3000
_QUICK_BYTES = 2**27


class Plan:
    """`runs` is how many runs to expect. `tree` is one found for the same scopes and roles.

    A `steady` plan never changes its tree, so that ties and samples come out the same each time.
    One that would need more products than `ceiling` raises `TooLarge` without much search.
    """

    def __init__(
        self,
        problem: Problem,
        *,
        runs: float = 1,
        tree: Tree | None = None,
        ceiling: float = math.inf,
        steady: bool = False,
    ) -> None:
        self.problem = problem
        self.limits = current_limits()
        self._leaves = leaves_of(problem)
        self._steady = steady
        self._sweeps = problem.lanes * (3 if len(problem.wanted) > 1 or problem.families else 1)
        ceiling = min(ceiling / SEARCH_GAIN, self.limits.work)
        found = tree or search_tree(self._leaves, runs * self._sweeps, ceiling)
        self.machine, self.sliced = fitted(problem, self._leaves, found, self.limits)
        self.tree: Tree = found or self.machine.tree
        self._quick: list[Callable[[bytes, Floats], float]] = []
        self._improving = threading.Lock()
        improvable = self.tree.products > _IMPROVABLE_PRODUCTS and not self.sliced
        self._improvements = list(_IMPROVEMENTS[: 1 if steady else None]) if improvable else []
        self._runs = 0
        self._next_improvement = self._improvement_due()
        self._size = self.machine.size

    @property
    def slices(self) -> int:
        return math.prod(self.problem.sizes[self.sliced].tolist())

    @property
    def products(self) -> float:
        """The multiplications in a run, before any zeros are dropped."""
        return self.machine.tree.products * self.slices * self._sweeps

    @property
    def work(self) -> float:
        """About the nanoseconds that a run takes."""
        return self.machine.work * self.slices if self.sliced else self.machine.work

    @property
    def nbytes(self) -> int:
        return self.machine.nbytes

    def run(self, excluded: bytes, weights: Weights = UNWEIGHTED) -> tuple[float, Floats]:
        """The logarithm of the total, and the normalised results."""
        self._runs += 1
        if self._runs >= self._next_improvement:  # As `count_run`, which would cost a call.
            self.improve()
        quick = self._quick
        if quick and not weights:
            try:
                call = quick.pop()
            except IndexError:  # Another thread was quicker.
                return self._run_fully(excluded, weights)
            results = np.empty(self._size)
            log_total = call(excluded, results)
            if log_total == log_total:
                quick.append(call)
                return log_total, results
        return self._run_fully(excluded, weights)

    def _run_fully(self, excluded: bytes, weights: Weights) -> tuple[float, Floats]:
        if self.sliced:
            log_total, logs = self.run_in_logs(excluded, weights)
            return log_total, exponentiated(logs)
        quick, machine = self._quick, self.machine
        with machine.swept(excluded, weights) as swept:
            pass
        repeats = self._runs > 1 and not weights and swept.logs is None and not quick
        if repeats and sweep.is_compiled and not machine.stages and machine.nbytes < _QUICK_BYTES:
            quick.append(machine.bound_sweep())
        return swept.log_total, swept.results

    def run_in_logs(self, excluded: bytes, weights: Weights = UNWEIGHTED) -> tuple[float, Floats]:
        """Like `run`, with the results as logarithms, exact however small they are."""
        log_total, logs = -math.inf, np.full(self._size, -math.inf)
        for _, _, swept in self.each_slice(excluded, weights, precise=True):
            if swept.log_total > -math.inf:
                combined = float(np.logaddexp(log_total, swept.log_total))
                logs = np.logaddexp(
                    logs + (log_total - combined), swept.as_logs() + (swept.log_total - combined)
                )
                log_total = combined
        return log_total, logs

    def each_slice(
        self, excluded: bytes, weights: Weights, *, precise: bool = False
    ) -> Iterator[tuple[dict[int, int], Machine, Swept]]:
        """Run each slice that the evidence leaves, and give its sliced states and its run."""
        machine = self.machine
        if not self.sliced:
            with machine.swept(excluded, weights, precise=precise) as swept:
                yield {}, machine, swept
            return
        spans = [(int(machine.slots[v]), int(self.problem.sizes[v])) for v in self.sliced]
        choices = [allowed_states(excluded, *span) for span in spans]
        with Progress("Computing", math.prod(map(len, choices))) as progress:
            for states in product(*choices):
                pairs = zip(spans, states, strict=True)
                in_slice = excluded + b"".join([all_but(*span, state) for span, state in pairs])
                with machine.swept(in_slice, weights, precise=precise) as swept:
                    yield dict(zip(self.sliced, states, strict=True)), machine, swept
                progress.advance()

    def with_tables(self, tables: Sequence[Floats]) -> Plan:
        """The same plan for other numbers of the same shapes. It no longer changes its tree."""
        plan = copy(self)
        plan.machine = self.machine.with_tables(tables)
        plan.problem = replace(self.problem, tables=tables)
        plan._quick, plan._improvements, plan._next_improvement = [], [], math.inf
        plan._runs = 0
        return plan

    def count_run(self) -> None:
        """Note a run that does not go through `run`."""
        self._runs += 1
        if self._runs >= self._next_improvement:
            self.improve()

    def improve(self, runs: float | None = None) -> None:
        """Search on, for the effort of `runs` runs, and drop zeros. Other threads carry on."""
        if not self._improving.acquire(blocking=False):
            return
        try:
            if self._improvements:
                earned = self._improvements.pop(0)[1]
                with suppress(TooLarge):
                    self._replace_machine(runs or earned)
        finally:
            self._next_improvement = self._improvement_due()
            self._improving.release()

    def _improvement_due(self) -> float:
        if not self._improvements:
            return math.inf
        after, effort = self._improvements[0]
        return after if effort * self.work < _UNNOTICED_WORK else max(after, effort)

    def _replace_machine(self, runs: float) -> None:
        candidate = self.machine
        if not self._steady:
            effort = runs * self._sweeps * self._share_left()
            tree = search_tree(self._leaves, effort, self.limits.work, self.tree) or self.tree
            if tree.cost < 0.97 * self.tree.cost:
                candidate, sliced = fitted(self.problem, self._leaves, tree, self.limits)
                if sliced:
                    return
                self.tree = tree
        candidate = candidate.without_zeros(self.limits.memory_for(4 * candidate.nbytes))
        if candidate.work < self.machine.work:
            self.machine = candidate
            self._quick = []

    def _share_left(self) -> float:
        """Roughly how much of the tree's cost remains once zeros are dropped."""
        return min(4 * self.machine.work / (self._sweeps * self.machine.tree.cost), 1.0)
