import numpy as np
import pytest
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from subloc.core import MRMR, Boruta
from subloc.core.errors import InputError
from subloc.core.selection import boruta
from subloc.core.selection.boruta import compute_importances


def generate_binary_features():
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=1500)
    probabilities = np.full((1500, 400), 0.02)
    probabilities[:, :12] = np.where(y[:, None] == np.arange(12) % 4, 0.3, 0.01)
    return sparse.csr_array((rng.random(probabilities.shape) < probabilities).astype(np.float32)), y


@parametrize_with_checks([Boruta(rounds=10)])
def test_sklearn_conventions(estimator, check, monkeypatch):
    """The checks generate continuous features, which Boruta rejects, so threshold them."""

    def binarize(X):
        dense = X.toarray() if sparse.issparse(X) else X
        return sparse.csc_array(dense > dense.mean(axis=0))

    monkeypatch.setattr(boruta, "_to_binary_matrix", binarize)
    check(estimator)


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_fit_non_binary_matrix(container):
    with pytest.raises(InputError, match="only zeros and ones"):
        Boruta().fit(container([[0.0, 2.0], [1.0, 0.0]]), [0, 1])


def test_boruta_selects_only_informative_features():
    X, y = generate_binary_features()
    kept = set(Boruta().fit(X, y).get_support(indices=True))
    assert kept >= set(range(12))
    assert len(kept) <= 14
    assert Boruta().fit(X, np.random.default_rng(1).permutation(y)).support_.mean() < 0.02


def test_importances_match_sklearn_forest(benchmark_sample):
    bits = sparse.csc_array(benchmark_sample.one_hot[:, benchmark_sample.one_hot.sum(axis=0) >= 10])
    arrays = bits.indptr.astype(np.uint32), bits.indices.astype(np.uint32)
    actual = compute_importances(*arrays, benchmark_sample.labels.astype(np.int32), 600, 7, 0)
    forest = RandomForestClassifier(600, max_depth=7, random_state=0)
    expected = forest.fit(bits.toarray(), benchmark_sample.labels).feature_importances_
    assert np.corrcoef(actual, expected)[0, 1] > 0.95


def test_boruta_and_mrmr_in_pipeline():
    pipeline = make_pipeline(Boruta(rounds=15), MRMR(8), LogisticRegression())
    assert cross_val_score(pipeline, *generate_binary_features(), cv=2).mean() > 0.5
