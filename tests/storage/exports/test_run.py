import shutil

import numpy as np
import pandas as pd
import pytest

from subloc.core.datasets.dataset import Dataset
from subloc.core.errors import InputError, StorageError
from subloc.core.features.feature_sets import Features
from subloc.core.features.quantization import QuantizedMatrix
from subloc.core.settings import Settings
from subloc.storage.cache import CacheEntry
from subloc.storage.exports.run import export_run
from subloc.storage.model_format import VECTORS_PART
from subloc.storage.run_reader import RunReader
from subloc.storage.runs import list_runs

ACCESSIONS = ["P00001", "P00002"]
FASTA = ">P00001\nMKV\n>P00002\nMLL\n"
VALUES = np.array([[1, 2], [3, 4]], np.float32)


@pytest.fixture
def dataset_directory(tmp_path):
    directory = tmp_path / "dataset"
    directory.mkdir()
    (directory / "proteins.fasta").write_text(FASTA)
    (directory / "locations.tsv").write_text("accession\tlocation\nP00001\tNucleus\n")
    return directory


@pytest.fixture
def export(workspace, create_recorder, dataset_directory, tmp_path):
    """A function that exports a run with two embeddings, and no task, to tmp_path / "export"."""
    features = Features(VALUES, pd.Index(ACCESSIONS), pd.Index(["x", "y"]))
    CacheEntry(workspace.cache / "a").write({"features": features})
    vectors = QuantizedMatrix.from_values(VALUES).to_table()
    CacheEntry(workspace.cache / "b").write({VECTORS_PART: vectors})
    with create_recorder(Settings(dataset=str(dataset_directory))) as recorder:
        digest = Dataset(dataset_directory).digests["proteins"]
        recorder.add_rows("inputs", pd.DataFrame({"sha256": [digest]}))
        embeddings = {"name": ["imported", "sequence"], "cache_key": ["a", "b"]}
        recorder.add_rows("embeddings", pd.DataFrame(embeddings))
    reader, run = RunReader(workspace, recorder.run_id), list_runs(workspace).iloc[0]
    return lambda: export_run(reader, run, tmp_path / "export")


def test_export_run_writes_each_recorded_embedding(export, tmp_path):
    assert export() == ["imported.parquet", "proteins.tsv", "sequence.parquet", "sequences.fasta"]
    assert (tmp_path / "export" / "sequences.fasta").read_text() == FASTA
    for name, columns in {"imported": ["x", "y"], "sequence": ["sequence 1", "sequence 2"]}.items():
        table = pd.read_parquet(tmp_path / "export" / f"{name}.parquet").set_index("accession")
        assert (table.index.tolist(), table.columns.tolist()) == (ACCESSIONS, columns)
        assert table.to_numpy() == pytest.approx(VALUES, abs=0.05)


def test_export_run_rejects_pruned_embedding(export, workspace, tmp_path):
    shutil.rmtree(workspace.cache / "b")
    with pytest.raises(StorageError, match=r"sequence embedding .* no longer in the cache"):
        export()
    assert not (tmp_path / "export").exists()


def test_export_run_rejects_changed_sequences(export, dataset_directory):
    (dataset_directory / "proteins.fasta").write_text(FASTA.replace("MKV", "MKK"))
    with pytest.raises(InputError, match="have changed"):
        export()
