"""All-against-all search with MMseqs2, for the redundancy filter and the families."""

import shutil

import pandas as pd

from subloc.core.alignment.aligner import HIT_FILE, QUERY_FILE, TARGET_FILE, run_aligner
from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.derived import DerivedFile
from subloc.core.errors import MissingDependencyError

MMSEQS_OPTIONS = ("-s", "7.5", "-e", "0.001", "--max-seqs", "300", "--alignment-mode", "3")
COLUMNS = {
    "query": "query",
    "target": "target",
    "fident": "identity",
    "qcov": "query_coverage",
    "tcov": "target_coverage",
    "bits": "bits",
}
SIMILARITY_FILE = DerivedFile("similarity", (*MMSEQS_OPTIONS, *COLUMNS))


def run_mmseqs(queries: pd.Series, targets: pd.Series, *, threads: int) -> pd.DataFrame:
    """Return the hits between two sets of sequences indexed by accession, without self-hits."""
    if shutil.which("mmseqs") is None:
        raise MissingDependencyError(
            "These sequences have no stored similarity search, and MMseqs2 is not installed. "
            "Install it (`apt install mmseqs2` or `brew install mmseqs2`) and run again."
        )
    command = ["mmseqs", "easy-search", QUERY_FILE, TARGET_FILE, HIT_FILE, "work", *MMSEQS_OPTIONS]
    command += ["--format-output", ",".join(COLUMNS), "--threads", str(threads)]
    command += ["--dbtype", "1", "-v", "1"]
    hits = run_aligner([command], queries, targets, list(COLUMNS.values()))
    return hits.sort_values(["query", "target"], ignore_index=True)


def compute_similarity(dataset: Dataset, *, threads: int) -> pd.DataFrame:
    """Return all hits of `dataset`, searching only for sequences that have no stored hits."""
    stored_hits, new_accessions = read_stored_similarity(dataset)
    if new_accessions.empty:
        return stored_hits
    sequences = dataset.proteins["sequence"]
    return merge_hits(
        stored_hits, run_mmseqs(sequences[new_accessions], sequences, threads=threads)
    )


def read_stored_similarity(dataset: Dataset) -> tuple[pd.DataFrame, pd.Index]:
    """Return the stored hits that are still valid, and the accessions that need a search."""
    sequences = dataset.proteins["sequence"]
    if path := SIMILARITY_FILE.find_path(dataset):
        return pd.read_parquet(path), sequences.index[:0]
    base = Dataset(
        dataset.base_directory if (dataset.base_directory / "derived").is_dir() else None
    )
    if (path := SIMILARITY_FILE.find_path(base)) is None:
        return pd.DataFrame(columns=list(COLUMNS.values())), sequences.index
    unchanged = sequences.index[sequences == base.proteins["sequence"].reindex(sequences.index)]
    hits = pd.read_parquet(path)
    valid_hits = hits[hits["query"].isin(unchanged) & hits["target"].isin(unchanged)]
    return valid_hits.reset_index(drop=True), sequences.index.difference(unchanged)


def merge_hits(stored_hits: pd.DataFrame, new_hits: pd.DataFrame) -> pd.DataFrame:
    """Return the union of both tables, sorted by query and target.

    The stored sequences were not searched against the new ones, so each hit from a new sequence
    to a stored one is also added in the reverse direction.
    """
    swapped_columns = {"query": "target", "query_coverage": "target_coverage"}
    hits_to_stored = new_hits[~new_hits["target"].isin(new_hits["query"].unique())]
    mirrored = hits_to_stored.rename(
        columns=swapped_columns | {b: a for a, b in swapped_columns.items()}
    )
    tables = [table for table in (stored_hits, new_hits, mirrored) if len(table)] or [new_hits]
    return pd.concat(tables).sort_values(["query", "target"], ignore_index=True)
