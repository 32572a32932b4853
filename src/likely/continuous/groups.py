"""Unmeasured continuous variables that hang together, with the equations that mention them.

A group is solved once for each setting of its discrete parents. That leaves a table of weights
over those parents and the cells between thresholds, which is all that the engine needs.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise, product
from typing import Any

import numpy as np

from likely.arrays import Floats
from likely.continuous import normal
from likely.continuous.mixed import Mixed
from likely.continuous.quadrature import NotExact
from likely.continuous.shapes import EVERYWHERE, Bell, Linked, Range, Shape, Tilted, bell_or_point
from likely.continuous.systems import Entries, System, determined
from likely.errors import QueryError, TooLarge, listing
from likely.language.linear import mentioned
from likely.structure.laws import Gaussian, Law

Form = tuple[tuple[int, float], ...]  # A weighted sum of continuous variables.
Values = Mapping[int, Any]  # A number for each known variable, or an array with one for each case.

MAX_SETTINGS = 4096
_ROUNDING = 1e-12


class TooManySettings(NotExact, TooLarge):
    """The mixture has too many components."""


@dataclass
class Axis:
    """A sum that is compared with thresholds. Cut i is cell 2i + 1, between two open cells."""

    form: Form
    cuts: list[float] = field(default_factory=list)

    @property
    def cells(self) -> list[Range]:
        edges = [-math.inf, *(cut for cut in self.cuts for _ in range(2)), math.inf]
        return list(pairwise(edges))


class Group:
    def __init__(self, mixed: Mixed, known: Values, count: int) -> None:
        self.mixed, self.known, self.count = mixed, known, count
        self.members: list[int] = []  # The variables whose equations it holds.
        self.axes: list[Axis] = []

    @cached_property
    def hidden(self) -> dict[int, int]:
        """The column of each unmeasured member."""
        return {v: at for at, v in enumerate(v for v in self.members if v not in self.known)}

    @cached_property
    def switches(self) -> tuple[int, ...]:
        return tuple(sorted({s for member in self.members for s in self.mixed.switches[member]}))

    def names(self, variables: Sequence[int]) -> str:
        return listing([self.mixed.variables.names[each] for each in variables], 6)

    def settle(self) -> None:
        """Check that it has an exact answer. A density that is not normal becomes the first axis."""
        laws = self.mixed.laws
        odd = [v for v in self.hidden if not all(isinstance(law, Gaussian) for law in laws[v])]
        if len(odd) > 1:
            raise NotExact(f"it combines densities that are not normal: {self.names(odd)}")
        if odd:
            own = [axis for axis in self.axes if axis.form == ((odd[0], 1.0),)]
            others = [axis for axis in self.axes if axis not in own]
            self.axes = [*(own or [Axis(((odd[0], 1.0),))]), *others]
        if len(self.axes) > 2:
            raise self.too_many_axes()
        count = math.prod(self.mixed.sizes(self.switches)) * math.prod(self.cell_counts)
        if self.hidden and count > MAX_SETTINGS:
            raise TooManySettings(
                f"the mixture for {self.names(list(self.hidden))} has more than {MAX_SETTINGS:,} "
                "components"
            )

    def too_many_axes(self) -> NotExact:
        involved = sorted({variable for axis in self.axes for variable, _ in axis.form})
        return NotExact(
            f"it needs an integral over more than two dependent quantities ({self.names(involved)})"
        )

    @property
    def cell_counts(self) -> list[int]:
        return [2 * len(axis.cuts) + 1 for axis in self.axes]

    def settings(self) -> Iterator[list[Law]]:
        """The members' laws for each setting of the switches."""
        mixed, sizes = (
            self.mixed,
            dict(zip(self.switches, self.mixed.sizes(self.switches), strict=True)),
        )
        for states in product(*map(range, sizes.values())):
            chosen, laws = dict(zip(sizes, states, strict=True)), []
            for member in self.members:
                row = 0
                for switch in mixed.switches[member]:
                    row = row * sizes[switch] + chosen[switch]
                laws.append(mixed.laws[member][row])
            yield laws

    @cached_property
    def cases(self) -> list[Case]:
        return [Case(self, laws) for laws in self.settings()]

    def log_likelihoods(self) -> Floats:
        """The log density of the measured members, by setting and then by case."""
        if self.hidden:
            return np.array([case.log_likelihoods for case in self.cases])
        (member,) = self.members
        laws = [law for (law,) in self.settings()]
        value = np.broadcast_to(self.known[member], self.count)
        logs = np.array([log_density(self.mixed, law, value, self.known) for law in laws])
        is_point = np.array([isinstance(law, Gaussian) and not law.sd for law in laws])
        if is_point.any() and not is_point.all() and (logs[is_point] == 0).any():
            raise certain_or_dense(self.names([member]))
        return logs

    def log_weights(self) -> Floats:
        """For a single case: by setting and then by cell, flattened."""
        logs = self.log_likelihoods()
        if self.axes:
            logs = logs + np.array([case.log_cells() for case in self.cases])
        return logs.ravel()


def certain_or_dense(name: str) -> QueryError:
    return QueryError(
        f"The measured value of {name} is certain in some states of its parents and has a density "
        "in others, and the two cannot be weighed against each other. Give each a small deviation."
    )


def log_density(mixed: Mixed, law: Law, value: Floats, known: Values) -> Floats:
    """For a law without noise, the logarithm of whether the value is the one that it gives."""
    if not isinstance(law, Gaussian):
        logs = mixed.shape(law).log_pdf(value)
        if not (logs < math.inf).all():
            raise NotExact("a density is infinite at the measured value")
        return logs
    mean = mixed.mean(law, known)
    if law.sd:
        with np.errstate(over="ignore"):
            return normal.log_density((value - mean) / law.sd) - math.log(law.sd)
    positions = mixed.variables.positions
    size = np.abs(value) + sum(np.abs(w * known[positions[name]]) for name, w in law.weights)
    return np.where(np.abs(value - mean) <= _ROUNDING * size, 0.0, -math.inf)


class Case:
    """A group under one setting of its switches.

    A density that is not normal is replaced by a normal stand-in, and put back in `pivot`: given
    that variable, nothing else depends on its prior.
    """

    def __init__(self, group: Group, laws: Sequence[Law]) -> None:
        self._group = group
        self._prior: Shape | None = None
        mixed, hidden, known = group.mixed, group.hidden, group.known
        positions, count = mixed.variables.positions, group.count
        entries: list[tuple[int, int, float]] = []
        sds, sides, logs = np.ones(len(laws)), np.zeros((len(laws), count)), np.zeros(count)
        for row, (member, law) in enumerate(zip(group.members, laws, strict=True)):
            if member in hidden:
                entries.append((row, hidden[member], 1.0))
            if isinstance(law, Gaussian):
                self._check_linear(member, law)
                sds[row], sides[row] = law.sd, mixed.mean(law, known) - known.get(member, 0.0)
                for name, weight in law.weights:
                    if positions[name] in hidden:
                        entries.append((row, hidden[positions[name]], -weight))
            elif member in hidden:
                self._prior = mixed.shape(law)
                sides[row], sds[row] = self._prior.marks[0]
            else:
                value = np.atleast_1d(known[member])
                logs += log_density(mixed, law, value, known) + normal.LOG_ROOT_TAU
        rows, columns, values = map(np.array, zip(*entries, strict=True))
        matrix = Entries(rows, columns, values, len(hidden))
        if any(not sds[row] and each not in hidden for row, each in enumerate(group.members)):
            _check_rank(matrix, sds)
        self.system = System(matrix, sds, sides)
        self.log_likelihoods: Floats = self.system.log_likelihoods + logs
        if group.axes:
            self._pivot_mean, self._pivot_loadings = self.moments(group.axes[0].form)
            self.pivot = self._pivot()

    def _check_linear(self, member: int, law: Gaussian) -> None:
        mixed = self._group.mixed
        used = mentioned(mixed.curves[law.curve], mixed.variables) if law.curve else ()
        if any(variable in self._group.hidden for variable in used):
            raise NotExact(f"the formula of {mixed.variables.names[member]} is not linear")

    def moments(self, form: Form) -> tuple[float, Floats]:
        """A sum's mean, and its weights on independent standard normals."""
        weights = np.zeros((len(self._group.hidden), 1))
        for variable, weight in form:
            weights[self._group.hidden[variable]] = weight
        return float(weights[:, 0] @ self.system.means[:, 0]), self.system.loadings(weights)[:, 0]

    def _pivot(self) -> Shape:
        variance = float(self._pivot_loadings @ self._pivot_loadings)
        if self._prior is None:
            return bell_or_point(self._pivot_mean, variance)
        centre, scale = self._prior.marks[0]
        shift, left = (self._pivot_mean - centre) / scale, variance / scale**2
        if len(self._group.hidden) == len(self._group.members) or (1 - left < 1e-13 > abs(shift)):
            return self._prior
        if left < 1e-24 or 1 - left < 1e-6:
            raise NotExact(
                "a measurement bears too strongly or too faintly on a density that is not normal"
            )
        # The stand-in's posterior over its prior is the likelihood, up to this constant.
        likelihood = Bell(centre + scale * shift / (1 - left), scale * math.sqrt(left / (1 - left)))
        tilted = Tilted(self._prior, likelihood)
        constant = shift**2 / (2 * (1 - left)) + math.log(scale**2 * math.tau / (1 - left)) / 2
        self.log_likelihoods = self.log_likelihoods + constant + tilted.log_total
        return tilted

    def shape(self, form: Form, cell: Range = EVERYWHERE, offset: float = 0.0) -> Shape:
        """The distribution of a sum plus an offset, where the pivot lies in a cell."""
        mean, loadings = self.moments(form)
        variance = float(loadings @ loadings)
        if not self._group.axes or not (pivot := self._pivot_loadings).any():
            return bell_or_point(mean + offset, variance)
        if form == self._group.axes[0].form:
            return Linked(self.pivot, cell, offset, 1.0, 0.0)
        slope = float(loadings @ pivot / (pivot @ pivot))
        rest = float(np.square(loadings - slope * pivot).sum())
        is_plain = self._prior is None and cell == EVERYWHERE
        if is_plain or slope**2 * (pivot @ pivot) <= _ROUNDING**2 * variance:
            return bell_or_point(mean + offset, variance)
        sd = math.sqrt(rest) if rest > _ROUNDING**2 * variance else 0.0
        return Linked(self.pivot, cell, offset + mean - slope * self._pivot_mean, slope, sd)

    def log_cells(self) -> list[float]:
        first, *second = self._group.axes
        logs = []
        for cell in first.cells:
            log = self.pivot.log_mass(*cell)
            if not second:
                logs.append(log)
            elif log == -math.inf:
                logs += [log] * len(second[0].cells)
            else:
                shape = self.shape(second[0].form, cell)
                logs += [log + shape.log_mass(*each) for each in second[0].cells]
        return logs

    def draw(self, cell: Range, n: int, random: np.random.Generator) -> Floats:
        """The hidden members in `n` worlds."""
        noise = random.standard_normal((self.system.noises, n))
        if self._group.axes and (pivot := self._pivot_loadings).any():
            wanted = self.pivot.draw(*cell, n, random)
            noise += np.outer(pivot / (pivot @ pivot), wanted - self._pivot_mean - pivot @ noise)
        return self.system.means + self.system.responses(noise)


def _check_rank(matrix: Entries, sds: Floats) -> None:
    """Rounding can hide from the solver that equations without noise repeat each other."""
    exact = sds[matrix.rows] == 0
    _, rows = np.unique(matrix.rows[exact], return_inverse=True)
    _, columns = np.unique(matrix.columns[exact], return_inverse=True)
    dense = np.zeros((np.count_nonzero(sds == 0), columns.max(initial=0) + 1))
    dense[rows, columns] = matrix.values[exact]
    if np.linalg.matrix_rank(dense) < len(dense):
        raise determined()


def groups_of(
    mixed: Mixed, relevant: Sequence[int], known: Values, forms: Sequence[Form] = (), count: int = 1
) -> dict[int, Group]:
    """The group of each relevant variable. The variables of each form share one."""
    leaders = {variable: variable for variable in relevant}

    def leader(variable: int) -> int:
        while leaders[variable] != variable:
            leaders[variable] = leaders[leaders[variable]]
            variable = leaders[variable]
        return variable

    families = [[v, *(p for p in mixed.inputs[v] if p not in known)] for v in relevant]
    for first, *others in (*families, *([variable for variable, _ in form] for form in forms)):
        for other in others:
            leaders[leader(other)] = leader(first)
    groups: dict[int, Group] = {}
    for variable in relevant:
        if (its := leader(variable)) not in groups:
            groups[its] = Group(mixed, known, count)
        groups[its].members.append(variable)
    return {variable: groups[leader(variable)] for variable in relevant}
