"""A posterior for each row of a table, in a network with continuous variables."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl

from likely.arrays import Floats
from likely.continuous.contexts import MixedContext
from likely.continuous.reduction import Reduction
from likely.continuous.rows import evidence_of, posteriors
from likely.errors import FileFormatError, ImpossibleEvidence, QueryError
from likely.formats import tables
from likely.formats.tables.codes import unknown_cell
from likely.formats.tables.numerals import measurements
from likely.formats.tables.partitions import is_dask, mapped
from likely.inference.distributions import Subject
from likely.inference.prediction import Options, Predictor, answered_batches
from likely.structure.laws import MAX_MAGNITUDE
from likely.structure.variables import Variable


def predict(context: MixedContext, source: Any, targets: Sequence[Subject], options: Any) -> Any:
    if is_dask(source):
        return mapped(source, _Portable(context, targets, options))
    return tables.like(source, pl.concat(batches(context, source, targets, options)))


def batches(
    context: MixedContext, source: Any, targets: Sequence[Subject], options: Any
) -> Iterator[pl.DataFrame]:
    settled = context.under(Reduction.settled(context.mixed, context.statements))
    return answered_batches(_MixedPredictor, settled, source, targets, Options(**options))


class _Portable:
    def __init__(self, context: MixedContext, targets: Sequence[Subject], options: Any) -> None:
        self._mixed, self._statements = context.mixed, context.statements
        self._asked = targets, options

    def __call__(self, source: Any) -> Any:
        return predict(MixedContext(self._mixed, self._statements), source, *self._asked)


class _MixedPredictor(Predictor):
    def _prepare(self, context: Any, observed: list[int]) -> None:
        self._context, self._positions = context, observed
        if self._options.log_probability:
            self._log_prior = Reduction(context.mixed, context.statements).log_evidence

    def _solved(self, batch: pl.DataFrame) -> tuple[Floats, Floats]:
        cells = np.empty((len(self._observed), batch.height))
        for at, variable in enumerate(self._observed):
            cells[at] = self._cells(batch, variable)
        log_totals, results = posteriors(self._context, self._positions, cells, self._targets)
        (impossible,) = (log_totals == -math.inf).nonzero()
        if len(impossible) and self._options.impossible == "raise":
            row = int(impossible[0])
            context = self._context.knowing(
                evidence_of(self._context, self._positions, cells[:, row])
            )
            try:
                Reduction(context.mixed, context.statements).check_possible()
            except ImpossibleEvidence as conflict:
                raise self._in_row(batch, row, conflict) from None
        return log_totals, results

    def _cells(self, batch: pl.DataFrame, variable: Variable) -> Floats:
        name = self._columns[variable.name]
        column, is_strict = batch[name], self._options.unknown == "raise"
        if variable.states:
            codes = tables.encode(column, variable)
            for row in np.flatnonzero(is_strict & (codes == tables.UNKNOWN))[:1].tolist():
                raise unknown_cell(self._place(batch, row), name, variable, column[row])
            return np.where(codes >= 0, codes, math.nan)
        if not is_strict:
            with suppress(FileFormatError):
                return tables.numbers(column)
            return measurements(column)
        values = tables.numbers(
            column, where=lambda row: f"{self._place(batch, row)}, column {name}"
        )
        for row in np.flatnonzero(np.abs(values) >= MAX_MAGNITUDE)[:1].tolist():
            raise QueryError(f"{self._place(batch, row)}, column {name}: the number is too large.")
        return values

    def _log_probabilities(self, log_totals: Floats) -> Floats:
        return log_totals - self._log_prior  # A density may be above 1.
