import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.svm import SVC

from subloc.core.classifiers import svm
from subloc.core.classifiers.smote import oversample
from subloc.core.evaluation.cross_validation import Fold
from subloc.core.settings import TrainingSettings

DEFAULT_SETTINGS = TrainingSettings()


SEEDS = st.integers(0, 9999)


@given(SEEDS, st.sampled_from([0.1, 1, 30]), st.sampled_from(["strict", "paper"]))
def test_predict_svm_matches_sklearn(make_blobs, seed, c, protocol):
    X, y, _ = make_blobs(seed, sizes=(150, 60, 20, 9))
    fold = Fold.from_protocol(X, y, np.arange(len(y)) % 2, 0, protocol)
    train, counts = fold.oversample_all_features(2, seed), np.array([1, 4, 7])
    actual = svm.predict_svm(train, fold.test, counts, TrainingSettings(svm_c=c), 0)
    expected = [
        SVC(C=c).fit(train.build_rows(n), train.labels).predict(fold.test[:, :n]) for n in counts
    ]
    assert (actual == expected).mean() > 0.99


@pytest.mark.parametrize("limit", ["KERNEL_CACHE_VALUES", "MAX_GRAM_ROWS"])
def test_predict_svm_independent_of_memory_limit(make_blobs, limit, monkeypatch):
    X, y, test = make_blobs(0)
    arguments = oversample(X, y, 2, 0), test, np.array([3, 7]), DEFAULT_SETTINGS, 0
    expected = svm.predict_svm(*arguments)
    monkeypatch.setattr(svm, limit, 1)
    assert np.array_equal(svm.predict_svm(*arguments), expected)
