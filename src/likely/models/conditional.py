"""Conditional tables, with the product rule and Bayes' rule."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from likely.arrays import Floats, frozen
from likely.errors import ImpossibleEvidence, ModelError, listing
from likely.models.joint import Joint
from likely.models.rows import table_of, variable_of_rows
from likely.results.tables import Table, position_in
from likely.structure.descriptions import JointDescription, describe_setting
from likely.structure.distributions import checked_distributions
from likely.structure.nodes import check_table_size
from likely.structure.variables import Variable, Variables, checked_variable
from likely.views.text import conditional_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Conditional:
    """P(variables | parents). `table[parent states]` is a `Table`, and `prior * table` a `Joint`.

    `Conditional("Fits", "Job", {"librarian": 0.4, "farmer": 0.1})` takes rows as `cpt` does.
    """

    __slots__ = ("_children", "_parents", "_values")

    def __init__(
        self,
        name: str,
        parents: str | Sequence[str],
        rows: Mapping[Any, Any],
        states: Iterable[Any] | None = None,
    ) -> None:
        names = [parents] if isinstance(parents, str) else list(parents)
        if not isinstance(rows, Mapping):
            raise ModelError(f"The rows of {name} must be a dict, keyed by the parents' states.")
        keys = [key if isinstance(key, tuple) else (key,) for key in rows]
        known = [
            checked_variable(parent, dict.fromkeys(key[at] for key in keys if len(key) > at))
            for at, parent in enumerate(names)
        ]
        child = variable_of_rows(name, rows, None if states is None else tuple(states))
        (values,) = checked_distributions(
            [table_of(child, known, rows)],
            lambda _, row: f"The distribution of {name} for {describe_setting(known, row)}",
        )
        self._hold([child], known, values)

    def _hold(
        self, children: Sequence[Variable], parents: Sequence[Variable], values: Floats
    ) -> None:
        """A row of zeros is undefined: its setting of the parents was impossible."""
        Variables([*parents, *children])
        self._children, self._parents, self._values = tuple(children), tuple(parents), values

    @classmethod
    def _from(
        cls, children: Sequence[Variable], parents: Sequence[Variable], values: Floats
    ) -> Self:
        conditional = cls.__new__(cls)
        conditional._hold(children, parents, values)
        return conditional

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(child.name for child in self._children)

    @property
    def parents(self) -> tuple[str, ...]:
        return tuple(parent.name for parent in self._parents)

    def __getitem__(self, key: object) -> Table:
        row = self._values[position_in(self._parents, key)]
        if not row.any():
            raise ImpossibleEvidence(f"{key!r} has probability 0, so nothing follows from it.")
        return Table(self._children, row)

    def to_numpy(self) -> Floats:
        """An array with the parents' axes first. The row of an impossible setting is all zeros."""
        return self._values.copy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Floats:
        return np.array(self._values, dtype)

    def __mul__(self, prior: Joint) -> Joint:
        """The product rule: P(a) P(b | a) = P(a, b). The prior must have all the parents."""
        if not isinstance(prior, Joint):
            return NotImplemented
        known, table = prior._description.variables, prior._description.table
        axes = [known.index(parent.name, ModelError) for parent in self._parents]
        values = self._values
        for at, (parent, axis) in enumerate(zip(self._parents, axes, strict=True)):
            values = values.take(_matching_states(known[axis], parent), axis=at)
        added = list(range(len(known), len(known) + len(self._children)))
        check_table_size("The product", (*table.shape, *values.shape[len(axes) :]))
        own = list(range(len(known)))
        defined = values.any(axis=tuple(range(len(axes), values.ndim)))
        einsum: Any = np.einsum  # Its stubs lack the form with lists of axes.
        if einsum(table, own, ~defined, axes, []):
            raise ModelError(
                f"The prior gives weight to a setting of {listing(self.parents)} for which the "
                "conditional is undefined."
            )
        product = einsum(table, own, values, axes + added, own + added)
        return Joint._from(JointDescription([*known, *self._children], product))

    __rmul__ = __mul__

    def invert(self, prior: Joint) -> Conditional:
        """Bayes' rule: from P(b | a) and the prior P(a), the posterior P(a | b)."""
        return (self * prior).conditional(*self.parents, on=self.variables)

    def plot(self, *, ax: Axes | None = None) -> Axes:
        """Draw a heat map, with a row for each setting of the parents."""
        from likely.plots.tables import conditional

        return conditional(self, ax)

    def _repr_html_(self) -> str:
        from likely.views.notebook import conditional_html

        return conditional_html(self._children, self._parents, self._values)

    def __repr__(self) -> str:
        return conditional_text(self._children, self._parents, self._values)


def conditional_of(joint: Table, parents: int) -> Conditional:
    """The table's later variables given its first `parents`."""
    values = joint.to_numpy()
    totals = values.sum(axis=tuple(range(parents, values.ndim)), keepdims=True)
    np.divide(values, totals, out=values, where=totals > 0)
    return Conditional._from(joint.axes[parents:], joint.axes[:parents], frozen(values))


def _matching_states(in_prior: Variable, in_conditional: Variable) -> list[int]:
    """States are matched by name, never by position."""
    return [in_conditional.index(state, ModelError) for state in in_prior.states]
