import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from likely.learning import NetworkClassifier


@parametrize_with_checks([NetworkClassifier()])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", ["tan", "orders"])
def test_it_learns_despite_blanks(method):
    features, labels = make_classification(600, 6, class_sep=2, random_state=0)
    features[np.random.default_rng(0).random(features.shape) < 0.1] = np.nan
    assert cross_val_score(NetworkClassifier(method), features, labels, cv=3).mean() > 0.85


def test_frames_with_text_blanks_and_unseen_values():
    frame = pd.DataFrame(
        {"class": ["a", "b", "b", None] * 10, "size": [1, 2, 2, 2] * 10, "empty": np.nan}
    )
    model = NetworkClassifier().fit(frame, ["small", "big", "big", "big"] * 10)
    new = pd.DataFrame({"class": ["a", "c", None], "size": [0.5, 7, None], "empty": 1.0})
    assert model.predict(new).tolist() == ["small", "big", "big"]
    assert model.predict_proba(new)[2] == pytest.approx([0.75, 0.25], abs=0.02)
    rows = NetworkClassifier().fit(frame.to_numpy(), ["small", "big", "big", "big"] * 10)
    assert rows.predict_proba(new.to_numpy()) == pytest.approx(model.predict_proba(new), abs=0.02)
