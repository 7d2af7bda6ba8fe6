"""Two-dimensional t-SNE embedding of a feature set."""

import numpy as np
from scipy import sparse
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler, normalize

from subloc.core.arrays import Array, Matrix
from subloc.core.native_threads import limit_native_threads

PCA_COMPONENT_COUNT = 50
PERPLEXITY = 30


@limit_native_threads()
def compute_tsne(features: Matrix, *, seed: int) -> Array:
    """Return t-SNE coordinates, computed from the L2-normalized leading principal components."""
    from openTSNE import TSNE

    scale = normalize if sparse.issparse(features) else StandardScaler().fit_transform
    points = scale(features)
    if min(points.shape) > PCA_COMPONENT_COUNT:
        points = PCA(PCA_COMPONENT_COUNT, random_state=seed).fit_transform(points)
    points = normalize(points.toarray() if sparse.issparse(points) else points)
    # Add noise to separate identical rows, such as those of proteins without features.
    points = np.pad(points, ((0, 0), (0, 1)))
    points += np.random.default_rng(seed).normal(0, 1e-4, points.shape)
    perplexity = min(PERPLEXITY, (len(points) - 1) / 3)
    tsne = TSNE(perplexity=perplexity, n_iter=350, neighbors="exact", random_state=seed)
    return np.asarray(tsne.fit(points), dtype=np.float32)
