import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from subloc.core import MRMR


@parametrize_with_checks([MRMR(), MRMR(n_features=2)])
def test_sklearn_conventions(estimator, check):
    check(estimator)


@given(seed=st.integers(0, 999), row_count=st.integers(5, 200), cut=st.sampled_from([0.5, 1.0]))
def test_mrmr_matches_sklearn_mutual_information(seed, row_count, cut):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=row_count)
    X = rng.normal(size=(row_count, 2)) @ rng.normal(size=(2, 4)) + y[:, None] * rng.random(4)
    states = np.sign(np.trunc((X - X.mean(axis=0)) / (cut * X.std(axis=0))))
    others = np.column_stack([rng.integers(2, size=row_count), np.full(row_count, 7)])
    X, states = np.hstack([X, others]), np.hstack([states, others]).astype(int)
    fitted = MRMR(cut=cut).fit(X, y)

    def compute_information(a, b):
        return mutual_info_score(a, b) / np.log(2)

    order = fitted.ranking_.tolist()
    assert sorted(order) == list(range(6))
    for rank, selected in enumerate(order):
        scores = {
            column: compute_information(states[:, column], y)
            - sum(compute_information(states[:, column], states[:, s]) for s in order[:rank])
            / max(rank, 1)
            for column in order[rank:]
        }
        assert fitted.score_[rank] == pytest.approx(scores[selected], abs=1e-9)
        assert scores[selected] == pytest.approx(max(scores.values()), abs=1e-9)
