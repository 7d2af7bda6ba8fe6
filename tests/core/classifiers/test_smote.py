import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTE

from subloc.core.classifiers.smote import oversample

SEEDS = st.integers(0, 9999)


@given(SEEDS)
def test_oversample_matches_imblearn(make_blobs, seed):
    X, y, _ = make_blobs(seed)
    rows, labels = SMOTE(k_neighbors=2, random_state=seed).fit_resample(X, y)
    oversampled = oversample(X, y, 2, seed)
    np.testing.assert_allclose(oversampled.build_rows(7), rows, atol=1e-5)
    assert np.array_equal(oversampled.labels, labels)
