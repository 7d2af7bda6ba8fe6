"""Computation of a dataset's derived files, which are stored in its directory."""

import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from subloc.core.alignment.blast import BLAST_FILE, run_blast
from subloc.core.alignment.mmseqs import SIMILARITY_FILE, compute_similarity, run_mmseqs
from subloc.core.datasets.dataset import Dataset
from subloc.core.evaluation.benchmark import build_benchmark
from subloc.core.features.sequence_vectors import build_vector_table, get_vector_file
from subloc.core.predictor.pipeline import Step, TrainingPipeline
from subloc.core.settings import Settings


class _ProgressPipeline(TrainingPipeline):
    def run_steps(self, stage: str, steps: Sequence[Step]) -> list[Any]:
        return [TrainingPipeline.run_steps(self, stage, [step])[0] for step in tqdm(steps, stage)]


def write_similarity_hits(dataset: Dataset, settings: Settings) -> Path:
    sequences = dataset.proteins["sequence"]
    _print_search_size(len(sequences))
    hits = run_mmseqs(sequences, sequences, threads=settings.thread_count)
    return SIMILARITY_FILE.write_table(dataset, hits)


def write_blast_hits(dataset: Dataset, settings: Settings) -> Path:
    similarity = compute_similarity(dataset, threads=settings.thread_count)
    benchmark = build_benchmark(dataset, similarity, settings.benchmark)
    sequences = dataset.proteins["sequence"][benchmark.labels.index]
    _print_search_size(len(sequences))
    return BLAST_FILE.write_table(
        dataset, run_blast(sequences, sequences, threads=settings.thread_count)
    )


def write_sequence_vectors(dataset: Dataset, settings: Settings) -> Path:
    checkpoint = settings.predictor.checkpoint
    batches = _ProgressPipeline(dataset, settings).embed_new_sequences()
    table = build_vector_table(dataset, checkpoint, batches)
    return get_vector_file(checkpoint).write_table(dataset, table)


def _print_search_size(sequence_count: int) -> None:
    print(f"Searching {sequence_count:,} sequences against each other...", file=sys.stderr)


DERIVED_FILE_WRITERS: dict[str, Callable[[Dataset, Settings], Path]] = {
    "similarity": write_similarity_hits,
    "blast": write_blast_hits,
    "esm": write_sequence_vectors,
}
"""By the KIND argument of `subloc derive`. Each returns the path of the file."""
