"""Expected utilities from the engine, which only multiplies and adds numbers that are not negative.

A further variable, the selector, picks what a run weighs the worlds by: nothing, or the gains or
the losses of one term. No utility is shifted, so a vast penalty costs the others no digits.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from likely.analysis.decisions.diagram import Diagram
from likely.arrays import Array, Flags, Floats
from likely.engine.machine import SMALL
from likely.engine.plan import Plan
from likely.engine.problem import Problem
from likely.errors import TooLarge
from likely.inference.deciding import as_bits
from likely.resources import current_limits

_TERMS_AT_ONCE = 8
_LARGE_TABLE = 2**14  # From here on, a run for each term costs less than a wider selector.
_SELECTOR = -1


class Expected(NamedTuple):
    """Tables over the kept variables. `size` is the sum of gains and losses, for judging ties."""

    value: Floats
    size: Floats
    impossible: Flags


class Weighing:
    """A run over the `needed` tables. Its result has an axis for each kept node, then the selector.

    `signs` holds 1 or -1 at the selector's states for gains and losses. `faults` are those that
    weigh a term's impossible settings. At state 0 is the plain probability.
    """

    def __init__(
        self, diagram: Diagram, needed: Collection[int], terms: Sequence[int], kept: Sequence[int]
    ) -> None:
        self.signs = [0.0]
        self.faults: list[int] = []
        parts = [self._parts(diagram, term) for term in terms]
        nodes = sorted(needed)
        scopes = [(*diagram.parents[node], node) for node in nodes]
        tables = [diagram.tables[node] for node in nodes]
        for term, its_parts in zip(terms, parts, strict=True):
            table = np.ones((*diagram.tables[term].shape, len(self.signs)))
            for state, part in its_parts.items():
                table[..., state] = part
            scopes.append((*diagram.parents[term], _SELECTOR))
            tables.append(table)
        for node in set(kept).difference(*scopes):
            scopes.append((node,))
            tables.append(np.ones(diagram.sizes[node]))
        self._shape = [*[diagram.sizes[node] for node in kept], len(self.signs)]
        self._plan = _plan(diagram, scopes, tables, [*kept, _SELECTOR])

    def _parts(self, diagram: Diagram, term: int) -> dict[int, Array]:
        table, impossible = diagram.tables[term], diagram.terms[term].impossible
        parts: dict[int, Array] = {}
        gains = np.maximum(table, 0.0)
        for sign, part in ((1.0, gains), (-1.0, gains - table)):
            if np.count_nonzero(part):
                parts[len(self.signs)] = part
                self.signs.append(sign)
        if impossible is not None:
            parts[len(self.signs)] = impossible
            self.faults.append(len(self.signs))
            self.signs.append(0.0)
        return parts

    def masses(self) -> Floats:
        return self._plan.run(b"")[1].reshape(self._shape)

    def means(self) -> Floats:
        """The masses over their probability, however small that is. Zeros where it is zero."""
        log_total, masses = self._plan.run(b"")
        masses = masses.reshape(self._shape)
        if log_total == -math.inf:
            return np.zeros(self._shape)
        if masses.min() > SMALL:
            return masses / masses[..., :1]
        if np.count_nonzero(masses) == np.count_nonzero(masses > SMALL):
            return masses / np.maximum(masses[..., :1], SMALL)
        logs = self._plan.run_in_logs(b"")[1].reshape(self._shape)
        with np.errstate(under="ignore"):
            return np.exp(logs - np.nan_to_num(logs[..., :1], neginf=0.0))


def _plan(
    diagram: Diagram, scopes: list[tuple[int, ...]], tables: list[Floats], kept: list[int]
) -> Plan:
    """Variables are numbered afresh, so that the stages of a sequence can share a plan."""
    numbers = {node: number for number, node in enumerate(kept)}
    local = tuple([tuple([numbers.setdefault(v, len(numbers)) for v in s]) for s in scopes])
    sizes = [diagram.sizes[node] for node in numbers]
    selector = next(t for s, t in zip(scopes, tables, strict=True) if s[-1] == _SELECTOR)
    sizes[numbers[_SELECTOR]] = selector.shape[-1]
    key = "utility", local, tuple(sizes), len(kept), current_limits()
    if known := diagram.planner.kept(key):
        return known.with_tables(tables)
    try:
        plan = Plan(Problem(np.array(sizes), local, tables, kept=range(len(kept))), steady=True)
    except TooLarge as error:
        cause = str(error).partition(". ")[0]
        raise TooLarge(f"Cannot solve. {cause}. `likely.limits` raises the limits.") from None
    return diagram.planner.keep(key, plan)


def expected(
    diagram: Diagram,
    terms: Sequence[int],
    kept: Sequence[int],
    relevant: tuple[set[int], set[int]] | None = None,
) -> Expected:
    """The terms' expected sum given each setting of `kept`. `relevant` is theirs, if at hand."""
    shape = [diagram.sizes[node] for node in kept]
    value, size, impossible = np.zeros(shape), np.zeros(shape), np.zeros(shape, bool)
    uncertain, observed = [], set(kept)
    for term in terms:
        if not observed.issuperset(parents := diagram.parents[term]):
            uncertain.append(term)
            continue
        table = _spread(diagram.tables[term], parents, kept)
        value += table
        size += np.abs(table)
        if (never := diagram.terms[term].impossible) is not None:
            impossible |= _spread(never, parents, kept)
    step = _TERMS_AT_ONCE if value.size < _LARGE_TABLE else 1
    for start in range(0, len(uncertain), step):
        batch = uncertain[start : start + step]
        is_all = len(batch) == len(uncertain)
        needed, seen = relevant if relevant and is_all else diagram.relevant(batch, as_bits(kept))
        axes = [node for node in kept if node in seen]
        weighing = Weighing(diagram, needed, batch, axes)
        means = weighing.means()
        means = means.reshape([diagram.sizes[v] if v in seen else 1 for v in kept] + [-1])
        signs = np.array(weighing.signs)
        value += means @ signs
        size += means @ np.abs(signs)
        impossible |= means[..., 0] == 0
        for fault in weighing.faults:
            impossible |= means[..., fault] > 0
    return Expected(value, size, impossible)


def _spread(table: Array, scope: Sequence[int], kept: Sequence[int]) -> Array:
    """The table with an axis for each kept node, of length 1 where it has none."""
    turned = table.transpose([scope.index(node) for node in kept if node in scope])
    return turned[(*[slice(None) if node in scope else None for node in kept], ...)]
