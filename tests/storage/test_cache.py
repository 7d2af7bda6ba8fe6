import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from subloc.core.features.feature_sets import Features
from subloc.storage.cache import CacheEntry


def write_entry(directory):
    matrix = sparse.csr_array(np.eye(2, dtype=np.float32))
    features = Features(matrix, pd.Index(["NA", "B"]), pd.Index(["x", "y"]))
    entry = CacheEntry(directory)
    entry.write({"features": features, "numbers": np.arange(3)})
    return entry


@pytest.fixture
def entry(tmp_path):
    return write_entry(tmp_path / "entry")


def test_features_round_trip(entry):
    features = entry.read_features()
    assert features.accessions.tolist() == ["NA", "B"]
    assert features.select_rows(pd.Index(["B"])).values.toarray().tolist() == [[0, 1]]


def test_equal_contents_have_equal_digests(entry, tmp_path):
    assert write_entry(tmp_path / "copy").digest == entry.digest


def test_write_keeps_intact_entry(entry):
    digest = entry.digest
    entry.write({"numbers": np.arange(5)})
    assert entry.digest == digest
    assert list(entry.directory.parent.iterdir()) == [entry.directory]


def test_write_replaces_corrupt_entry(entry):
    (entry.directory / "numbers.npy").write_bytes(b"corrupt")
    assert not entry.is_intact()
    entry.write({"numbers": np.arange(5)})
    assert entry.read_matrix("numbers").tolist() == [0, 1, 2, 3, 4]


def test_failed_write_leaves_no_files(tmp_path):
    with pytest.raises(FileNotFoundError):
        CacheEntry(tmp_path / "entry").write({"a": np.arange(3), "missing/b": np.arange(3)})
    assert not list(tmp_path.iterdir())
