"""Tables of language-model vectors, keyed by sequence digest, so that none is computed twice.

A vector table has a `digest` column and a `recipe` attribute. A proteome's table has quantized
`codes`, and a newly embedded batch has float16 `values`.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd

from subloc.core.arrays import Array
from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.derived import DerivedFile, list_search_directories
from subloc.core.features.language_model import migrate_recipe, resolve_language_model
from subloc.core.features.quantization import QuantizedMatrix

DERIVED_KIND = "esm"


def get_vector_file(checkpoint: str) -> DerivedFile:
    return DerivedFile(DERIVED_KIND, resolve_language_model(checkpoint).recipe)


def compute_digests(sequences: Iterable[str]) -> pd.Index:
    return pd.Index([hashlib.sha256(each.encode()).hexdigest()[:16] for each in sequences])


def read_stored_tables(
    dataset: Dataset, checkpoint: str, columns: list[str] | None = None
) -> Iterator[pd.DataFrame]:
    """Yield the checkpoint's vector tables that the dataset and the bundled datasets store."""
    recipe = resolve_language_model(checkpoint).recipe
    for directory in list_search_directories(dataset):
        for path in sorted(directory.glob(f"derived/{DERIVED_KIND}-*.parquet")):
            table = pd.read_parquet(path, columns=columns)
            if migrate_recipe(table.attrs.get("recipe", [""])) == recipe:
                table.attrs["recipe"] = list(recipe)
                yield table


def drop_embedded(sequences: pd.Series, table: pd.DataFrame) -> pd.Series:
    """Return those of `sequences`, which are indexed by digest, that `table` does not have."""
    return sequences[~sequences.index.isin(table["digest"])]


def list_new_sequences(dataset: Dataset, checkpoint: str) -> pd.DataFrame:
    """Return the `digest` and `sequence` of each sequence with no stored vector, shortest first."""
    distinct = sorted(set(dataset.proteins["sequence"].tolist()), key=lambda s: (len(s), s))
    sequences = pd.Series(distinct, compute_digests(distinct).rename("digest"), str, "sequence")
    for table in read_stored_tables(dataset, checkpoint, ["digest"]):
        sequences = drop_embedded(sequences, table)
    return sequences.reset_index()


def embed_batch(sequences: Sequence[str], checkpoint: str, device: str) -> pd.DataFrame:
    """Return the vector table of `sequences`."""
    model = resolve_language_model(checkpoint)
    vectors = model.embed_sequences(sequences, device).astype(np.float16)
    table = pd.DataFrame(
        {"digest": compute_digests(sequences), "values": [row.tobytes() for row in vectors]}
    )
    table.attrs["recipe"] = list(model.recipe)
    return table


def build_vector_table(
    dataset: Dataset, checkpoint: str, batches: Iterable[pd.DataFrame]
) -> pd.DataFrame:
    """Return a quantized row for each protein, from `batches` and from the stored tables."""
    required = compute_digests(dataset.proteins["sequence"])
    tables = list(batches)
    for table in read_stored_tables(dataset, checkpoint):
        if required.equals(pd.Index(table["digest"])):
            return table
        if (is_required := table["digest"].isin(required)).any():
            tables.append(table[is_required])
    digests = pd.concat([table["digest"] for table in tables], ignore_index=True).drop_duplicates()
    rows = digests.index[pd.Index(digests).get_indexer(required)]
    table = QuantizedMatrix.from_values(np.vstack(list(map(_decode, tables)))[rows]).to_table()
    table.attrs["recipe"] = list(resolve_language_model(checkpoint).recipe)
    return table.assign(digest=required)


def _decode(table: pd.DataFrame) -> Array:
    if "codes" in table:
        return QuantizedMatrix.from_table(table).decode(np.arange(len(table)))
    values = np.frombuffer(b"".join(table["values"]), np.float16)
    return values.reshape(len(table), -1).astype(np.float32)
