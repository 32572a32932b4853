"""A Bayesian network as a scikit-learn classifier."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import polars as pl
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    _check_sample_weight,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)

from likely.arrays import Array, Floats
from likely.formats import tables
from likely.formats.tables.frames import is_pandas
from likely.learning.columns import BINS, FEW_VALUES, Binning
from likely.learning.structures import learn


class NetworkClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns a network over the features and the class, and predicts by exact inference.

    The parameters are those of `learn`. Features may be text or numbers, and blank. A category
    that training never saw counts as blank. `network_` is the fitted network, in which the class
    is the variable `target_`, with the positions in `classes_` as its states.
    """

    def __init__(
        self,
        method: str = "tan",
        *,
        criterion: str | None = None,
        max_parents: int | None = None,
        bins: Binning = BINS,
        prior: float | None = None,
        seed: int = 0,
    ) -> None:
        self.method = method
        self.criterion = criterion  # `score` is a method of every classifier.
        self.max_parents = max_parents
        self.bins = bins
        self.prior = prior
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:  # noqa: N803
        y = validate_data(self, y=y)
        frame = self._features(X, reset=True)
        check_consistent_length(frame, y)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        weights = None
        if sample_weight is not None:
            weights = _check_sample_weight(sample_weight, y, ensure_non_negative=True)
            frame, labels, weights = (
                frame.filter(weights > 0),
                labels[weights > 0],
                weights[weights > 0],
            )
        self.target_ = "class"
        while self.target_ in map(str.casefold, frame.columns):
            self.target_ += "_"
        features = [column for column in frame if not _is_blank(column)]
        classes = pl.Enum([str(label) for label in range(len(self.classes_))])
        self.network_ = learn(
            pl.DataFrame(
                [*features, pl.Series(self.target_, labels).cast(pl.String).cast(classes)]
            ),
            method=self.method,
            score=self.criterion,
            target=self.target_ if self.method == "tan" else None,
            max_parents=self.max_parents,
            bins=self._binning(features),
            weights=weights,
            prior=self.prior,
            seed=self.seed,
        )
        return self

    def predict_proba(self, X: Any) -> Floats:  # noqa: N803
        check_is_fitted(self)
        frame = self._features(X, reset=False)
        unused = [name for name in frame.columns if name not in self.network_.variables]
        answers = self.network_.predict(frame, self.target_, ignore=unused, unknown="blank")
        return np.array(answers.to_numpy(), order="C")

    def predict(self, X: Any) -> Array:  # noqa: N803
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _features(self, data: Any, *, reset: bool) -> pl.DataFrame:
        """Frames keep the type of each column."""
        if is_pandas(data) or isinstance(data, pl.DataFrame):
            validate_data(self, data, reset=reset, skip_check_array=True)
            columns = tables.read_table(data).get_columns()
        else:
            cells = validate_data(self, data, reset=reset, dtype=None, ensure_all_finite=False)
            columns = [_column(each) for each in cells.T]
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(len(columns))])
        return pl.DataFrame([c.alias(name) for c, name in zip(columns, names, strict=True)])

    def _binning(self, features: list[pl.Series]) -> Binning:
        """All numbers are binned, few values each on its own, so that any number has a bin."""
        rules: dict[Any, Any] = {...: BINS}
        rules.update(self.bins if isinstance(self.bins, Mapping) else {...: self.bins})
        for column in features:
            if column.dtype.is_numeric():
                values = column.alias("").n_unique()
                rules.setdefault(column.name, values if values <= FEW_VALUES else rules[...])
        return rules


def _column(cells: Array) -> pl.Series:
    if cells.dtype != object:
        return pl.Series(cells)
    return tables.read_table({"cells": cells.tolist()}).to_series()


def _is_blank(column: pl.Series) -> bool:
    column = column.alias("")
    return (column.drop_nans() if column.dtype.is_float() else column).count() == 0
