import numpy as np
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from subloc.core.features.tsne import compute_tsne


def test_tsne_preserves_clusters_with_identical_rows():
    rng = np.random.default_rng(0)
    groups = np.arange(300) % 3
    features = rng.normal(size=(3, 80))[groups] + rng.normal(size=(300, 80))
    features[groups == 0] = 0
    assert (
        cross_val_score(KNeighborsClassifier(), compute_tsne(features, seed=0), groups).mean()
        > 0.97
    )
