"""Results must not depend on the thread count of BLAS and OpenMP."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from subloc.core.evaluation.cross_validation import Fold, predict_fold
from subloc.core.features.terms import compute_svd_axes
from subloc.core.features.tsne import compute_tsne
from subloc.core.native_threads import limit_native_threads
from subloc.core.settings import TrainingSettings

FEATURES = np.random.default_rng(0).standard_normal((301, 203), np.float32)


def predict_with_svm():
    rows = np.arange(len(FEATURES))
    fold = Fold.from_protocol(FEATURES, rows % 7 // 3, rows % 3, 0, "strict")
    return predict_fold(fold, "svm", [50, 203], TrainingSettings(), seed=0)


def get_blas_thread_counts():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


@pytest.mark.parametrize(
    "compute_result",
    [
        pytest.param(lambda: compute_svd_axes(FEATURES, 50, seed=0), id="svd"),
        pytest.param(lambda: compute_tsne(FEATURES, seed=0), id="tsne"),
        pytest.param(predict_with_svm, id="svm"),
    ],
)
def test_result_independent_of_thread_count(compute_result):
    with threadpool_limits(1):
        expected = compute_result()
    with threadpool_limits(3):
        assert np.array_equal(compute_result(), expected)


def test_limit_restored_after_last_overlapping_block():
    with threadpool_limits(2, user_api="blas"):
        original_counts = get_blas_thread_counts()
        with limit_native_threads():
            with limit_native_threads():
                pass
            assert get_blas_thread_counts() <= {1}
        assert get_blas_thread_counts() == original_counts
