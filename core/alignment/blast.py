"""Protein-against-protein search with BLAST+."""

import shutil

import pandas as pd

from subloc.core.alignment.aligner import HIT_FILE, QUERY_FILE, TARGET_FILE, run_aligner
from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.derived import DerivedFile
from subloc.core.errors import MissingDependencyError

# With a fixed database size and no cap on hits, one search is valid for any subset of proteins.
OPTIONS = ("-evalue", "0.001", "-dbsize", "5000000", "-max_hsps", "1", "-max_target_seqs", "250000")
BLAST_FILE = DerivedFile("blast", OPTIONS)
BLAST_INSTALL_HINT = (
    "Install BLAST+ (apt install ncbi-blast+, or brew install blast) and run again."
)


def is_blast_installed() -> bool:
    return bool(shutil.which("blastp") and shutil.which("makeblastdb"))


def run_blast(queries: pd.Series, targets: pd.Series, *, threads: int = 1) -> pd.DataFrame:
    """Return the blastp hits, with the columns `query`, `target` and `bits`.

    Each query also has a self-hit of 0 bits, which records that it was searched.
    """
    if not is_blast_installed():
        raise MissingDependencyError(BLAST_INSTALL_HINT)
    build_database = ["makeblastdb", "-in", TARGET_FILE, "-dbtype", "prot"]
    search = ["blastp", "-query", QUERY_FILE, "-db", TARGET_FILE, "-out", HIT_FILE, *OPTIONS]
    search += ["-outfmt", "6 qseqid sseqid bitscore", "-num_threads", str(threads)]
    hits = run_aligner([build_database, search], queries, targets, ["query", "target", "bits"])
    self_hits = pd.DataFrame({"query": queries.index, "target": queries.index, "bits": 0.0})
    hits = pd.concat([self_hits, hits]).astype({"bits": "float32"})
    return hits.sort_values(["query", "target"], ignore_index=True)


def read_stored_blast_hits(dataset: Dataset, accessions: pd.Series) -> pd.DataFrame | None:
    """Return the dataset's stored hits, or None unless all `accessions` were searched."""
    if path := BLAST_FILE.find_path(dataset):
        hits = pd.read_parquet(path)
        if accessions.isin(hits["query"].unique()).all():
            return hits
    return None
