"""Export of a run's proteins, folds and embeddings, so that other methods can use the same data."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

from subloc.core.datasets.dataset import Dataset
from subloc.core.errors import InputError, StorageError
from subloc.core.features.quantization import QuantizedMatrix
from subloc.core.formats.atomic_write import create_directory_atomically
from subloc.storage.cache import CacheEntry
from subloc.storage.exports.tables import format_tsv
from subloc.storage.model_format import VECTORS_PART
from subloc.storage.run_reader import RunReader


def export_run(reader: RunReader, run: pd.Series, output_directory: Path) -> list[str]:
    """Write the files of `run`, a row of `list_runs`, and return their sorted names.

    Raises:
        InputError: If `output_directory` is not empty, or the dataset's sequences have changed.
        StorageError: If one of the run's embeddings is no longer in the cache.
    """
    dataset = Dataset(json.loads(run["settings"])["dataset"])
    if dataset.digests["proteins"] not in set(reader.get_inputs()["sha256"]):
        raise InputError(f"The sequences of {dataset.directory} have changed since this run.")
    with create_directory_atomically(output_directory) as directory:
        sequences = dataset.proteins["sequence"]
        fasta = "".join(f">{accession}\n{sequence}\n" for accession, sequence in sequences.items())
        (directory / "sequences.fasta").write_text(fasta)
        (directory / "proteins.tsv").write_text(format_tsv(reader.get_folds()), encoding="utf-8")
        for name, cache_key in reader.get_embeddings().itertuples(index=False):
            entry = CacheEntry(reader.workspace.cache / cache_key)
            if not entry.is_intact():
                raise StorageError(
                    f"The {name} embedding of run {reader.run_id} is no longer in the cache. "
                    "Repeat the run first."
                )
            embedding = _read_embedding(entry, sequences.index)
            embedding.reset_index().to_parquet(directory / f"{name}.parquet")
        return sorted(path.name for path in directory.iterdir())


def _read_embedding(entry: CacheEntry, accessions: pd.Index) -> pd.DataFrame:
    """Return the entry's matrix, indexed by accession. `accessions` indexes sequence vectors."""
    if VECTORS_PART in entry.open_parts():
        vectors = QuantizedMatrix.from_table(entry.read_table(VECTORS_PART))
        table = pd.DataFrame(vectors.decode(np.arange(len(accessions))), accessions)
        return table.rename(columns=lambda index: f"sequence {index + 1}")
    features = entry.read_features()
    return pd.DataFrame(np.asarray(features.values), features.accessions, features.names)
