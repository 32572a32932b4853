"""The posterior of a group of continuous variables under one setting of its discrete parents."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from likely.arrays import Floats
from likely.continuous import normal
from likely.continuous.mixed import Mixed
from likely.continuous.quadrature import NotExact
from likely.continuous.rectangles import LinkedSide, PivotSide
from likely.continuous.shapes import EVERYWHERE, Bell, Linked, Range, Shape, Tilted, bell_or_point
from likely.continuous.systems import Entries, System, determined
from likely.errors import QueryError
from likely.language.linear import mentioned
from likely.structure.laws import Gaussian, Law

if TYPE_CHECKING:
    from likely.continuous.groups import Form, Group, Values

_ROUNDING = 1e-12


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
        self._laws = dict(zip(group.members, laws, strict=True))
        self._has_exact, self._least_sd = not sds.all(), float(sds[sds > 0].min(initial=math.inf))
        self.log_likelihoods: Floats = self.system.log_likelihoods + logs
        if group.axes:
            self._pivot_mean, self._pivot_loadings = self.moments(group.axes[0].form)
            self.pivot = self._pivot()

    def _check_linear(self, member: int, law: Gaussian) -> None:
        mixed = self._group.mixed
        used = mentioned(mixed.curves[law.curve], mixed.variables) if law.curve else ()
        if any(variable in self._group.hidden for variable in used):
            raise NotExact(f"the formula of {mixed.variables.names[member]} is not linear")

    @cached_property
    def _certain(self) -> dict[int, float]:
        """What follows without noise from known values, free of the solver's rounding."""
        mixed, values = self._group.mixed, dict(self._group.known)
        for at in mixed.description.order:
            law = self._laws.get(at)
            if at not in values and isinstance(law, Gaussian) and not law.sd:
                used = [mixed.variables.positions[name] for name, _ in law.weights]
                if all(each in values for each in used):
                    values[at] = float(mixed.mean(law, values))
        return values

    def moments(self, form: Form) -> tuple[float, Floats]:
        """A sum's mean, and its weights on independent standard normals."""
        if self._has_exact and all(variable in self._certain for variable, _ in form):
            return sum(w * self._certain[v] for v, w in form), np.zeros(self.system.noises)
        weights = np.zeros((len(self._group.hidden), 1))
        for variable, weight in form:
            weights[self._group.hidden[variable]] = weight
        loadings = self.system.loadings(weights)[:, 0]
        if (
            self._has_exact
            and np.abs(loadings).sum() < 1e-14 * self._least_sd * np.abs(weights).max()
        ):
            loadings[:] = 0
        return float(weights[:, 0] @ self.system.means[:, 0]), loadings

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

    def side(self, form: Form, cells: tuple[Range, Range], offset: float) -> Shape:
        """The distribution of one of two axes, where each lies in a cell."""
        first, second = (axis.form for axis in self._group.axes)
        linked = self.shape(second, cells[0])
        if form not in (first, second) or offset:
            raise self._group.too_many_axes()
        if isinstance(linked, Linked) and linked.sd:
            if not math.isfinite(self.pivot.moments(*cells[0])[1]):
                raise NotExact("a density's tails are too heavy to integrate over")
            return (PivotSide if form == first else LinkedSide)(linked, cells[1])
        if isinstance(linked, Linked):
            ends = sorted(map(linked.back, cells[1]))
            return self.shape(form, (max(ends[0], cells[0][0]), min(ends[1], cells[0][1])))
        if form == first:
            return self.shape(form, cells[0])
        return Linked(linked, cells[1], 0.0, 1.0, 0.0) if isinstance(linked, Bell) else linked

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
