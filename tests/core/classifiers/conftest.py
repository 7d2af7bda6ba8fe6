import numpy as np
import pytest


@pytest.fixture(scope="session")
def make_blobs():
    """A factory of Gaussian clusters. It returns training rows, their labels, and test rows."""
    return generate_blobs


def generate_blobs(seed, sizes=(60, 25, 8), feature_count=7):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = rng.normal(size=(len(sizes), feature_count))[y] + rng.normal(size=(len(y), feature_count))
    return X.astype(np.float32), y, rng.normal(0, 1.5, (100, feature_count)).astype(np.float32)
