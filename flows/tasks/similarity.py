"""The all-against-all search, for the sequences that no stored search covers."""

from itertools import batched
from typing import TYPE_CHECKING

import pandas as pd

from subloc.core.alignment.mmseqs import merge_hits, read_stored_similarity, run_mmseqs
from subloc.flows.execution.dataset_parts import DatasetParts
from subloc.flows.execution.jobs import Job
from subloc.flows.execution.progress import log_message
from subloc.storage.cache import CacheContents, CacheEntry

if TYPE_CHECKING:
    from subloc.flows.execution.run import Run

QUERIES_PER_TASK = 2500
PAIRS_PER_CORE_MINUTE = 20_000_000
"""The throughput of MMseqs2, used to estimate the duration."""


def read_stored_hits(parts: DatasetParts) -> CacheContents:
    """Return the stored hits that are still valid, and the accessions that they do not cover."""
    with parts.open_dataset() as dataset:
        hits, new_accessions = read_stored_similarity(dataset)
    return {"hits": hits, "new": new_accessions.to_frame()}


def search_sequences(parts: DatasetParts, accessions: list[str], threads: int) -> CacheContents:
    """Return the MMseqs2 hits of `accessions` among all of the dataset's sequences."""
    with parts.open_dataset() as dataset:
        sequences = dataset.proteins["sequence"]
    return {"hits": run_mmseqs(sequences[accessions], sequences, threads=threads)}


def merge_searches(stored: CacheEntry, searches: list[CacheEntry]) -> CacheContents:
    """Return one table of the stored hits and those of `searches`."""
    new_hits = pd.concat([search.read_table("hits") for search in searches])
    return {"hits": merge_hits(stored.read_table("hits"), new_hits)}


def run_similarity_search(run: Run) -> CacheEntry:
    """Return an entry with the `hits` of all of the dataset's sequences."""
    parts = DatasetParts.from_dataset(run.dataset, "similarity")
    stored = run.executor.run_job(
        Job("Read stored MMseqs2 hits", read_stored_hits, {"parts": parts})
    )
    if not (accessions := stored.read_table("new")["accession"].tolist()):
        return stored
    query_count, core_count = len(accessions), run.settings.thread_count
    pair_count = query_count * len(run.dataset.proteins)
    minutes = -(-pair_count // (PAIRS_PER_CORE_MINUTE * core_count))
    log_message(
        f"{query_count:,} sequences have no stored search: up to about {minutes} min with MMseqs2."
    )
    batches = list(batched(accessions, QUERIES_PER_TASK, strict=False))
    jobs = {
        index: Job(
            f"Search from sequence {index * QUERIES_PER_TASK + 1:,} of {query_count:,}",
            search_sequences,
            {"parts": parts, "accessions": list(batch)},
            {"threads": max(core_count // len(batches), 1)},
        )
        for index, batch in enumerate(batches)
    }
    searches = list(run.executor.run_jobs("Searching the sequences", jobs).values())
    return run.executor.run_job(
        Job("Merge the MMseqs2 hits", merge_searches, {"stored": stored, "searches": searches})
    )
