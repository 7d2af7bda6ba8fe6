import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neighbors import KNeighborsClassifier

from subloc.core.classifiers.knn import predict_knn
from subloc.core.classifiers.smote import oversample
from subloc.core.settings import TrainingSettings

SEEDS = st.integers(0, 9999)


@given(SEEDS, st.integers(1, 7))
def test_predict_knn_matches_sklearn(make_blobs, seed, k):
    X, y, test = make_blobs(seed, sizes=(200, 25, 8))
    train, counts = oversample(X, y, 2, seed), np.array([2, 3, 6])
    actual = predict_knn(train, test, counts, TrainingSettings(knn_neighbours=k), 0)
    for count, predicted in zip(counts, actual, strict=True):
        reference = KNeighborsClassifier(k).fit(train.build_rows(count), train.labels)
        assert np.array_equal(predicted, reference.predict(test[:, :count]))
