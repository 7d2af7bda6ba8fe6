import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from subloc.core.classifiers.smote import oversample
from subloc.core.classifiers.trees import predict_forest, predict_forest_probabilities, predict_tree
from subloc.core.settings import TrainingSettings

DEFAULT_SETTINGS = TrainingSettings()


SEEDS = st.integers(0, 9999)


@given(SEEDS)
def test_predict_tree_fits_training_rows(make_blobs, seed):
    X, y, _ = make_blobs(seed)
    assert np.array_equal(
        predict_tree(oversample(X, y, 2, 0), X, np.array([7]), DEFAULT_SETTINGS, seed)[0], y
    )


@given(SEEDS)
def test_forest_independent_of_batch_and_early_stopping(make_blobs, seed):
    X, y, test = make_blobs(seed, sizes=(300, 25, 8))
    train = oversample(X, y, 2, 0)
    batch_probabilities = predict_forest_probabilities(
        train.build_rows(7), train.labels, test, 20, seed
    )
    single_probabilities = predict_forest_probabilities(
        train.build_rows(7), train.labels, test[5:6], 20, seed
    )
    assert np.array_equal(single_probabilities[0], batch_probabilities[5])
    np.testing.assert_allclose(batch_probabilities.sum(axis=1), 1, atol=1e-6)
    early_stopped = predict_forest(
        train, test, np.array([7]), TrainingSettings(forest_trees=20), seed
    )
    assert np.array_equal(early_stopped[0], batch_probabilities.argmax(axis=1))
