"""The benchmark: the studied proteins, their families and their folds."""

from typing import TYPE_CHECKING

import pandas as pd

from subloc.core.alignment.families import assign_families
from subloc.core.datasets.dataset import TERM_PARTS
from subloc.core.datasets.locations import join_classes_by_accession
from subloc.core.evaluation.benchmark import Benchmark, build_benchmark
from subloc.core.evaluation.protocols import build_cohort
from subloc.core.settings import BenchmarkSettings, ProtocolName
from subloc.flows.execution.dataset_parts import DatasetParts
from subloc.flows.execution.jobs import Job
from subloc.flows.execution.progress import log_message
from subloc.flows.tasks.similarity import run_similarity_search
from subloc.storage.cache import CacheContents, CacheEntry

if TYPE_CHECKING:
    from subloc.flows.execution.run import Run


def filter_proteins(
    parts: DatasetParts, search: CacheEntry, settings: BenchmarkSettings
) -> CacheContents:
    """Apply the paper's filters, and assign every protein to a sequence family."""
    hits = search.read_table("hits")
    with parts.open_dataset() as dataset:
        benchmark = build_benchmark(dataset, hits, settings)
        proteins = dataset.proteins[["symbol", "name"]].assign(
            curated=join_classes_by_accession(dataset.labels),
            family=assign_families(dataset.proteins["sequence"], hits, settings),
            **{"class": benchmark.labels},
        )
        return {
            "proteins": proteins.reset_index(),
            "labels": dataset.labels,
            "filters": benchmark.filters,
            "aliases": dataset.aliases,
            "term_names": dataset.get_term_names().reset_index(),
            "skipped_cells": dataset.get_skipped_cells(),
        }


def assign_folds(
    benchmark: CacheEntry, protocol: ProtocolName, class_cap: int, fold_count: int, seed: int
) -> CacheContents:
    """Return the cohort: the studied proteins, each with its class, family and fold."""
    proteins = benchmark.read_table("proteins").set_index("accession")
    uncapped = Benchmark(proteins["class"].dropna(), benchmark.read_table("filters"))
    capped = uncapped.drop_small_classes(fold_count).cap_classes(class_cap, seed)
    cohort = build_cohort(capped.labels, proteins["family"], protocol, fold_count, seed)
    return {"cohort": cohort, "filters": capped.filters}


def prepare_benchmark(run: Run) -> CacheEntry:
    """Run and record `filter_proteins`."""
    inputs = {
        "parts": DatasetParts.from_dataset(run.dataset, "location", "aliases", *TERM_PARTS),
        "search": run_similarity_search(run),
        "settings": run.settings.benchmark,
    }
    benchmark = run.executor.run_job(Job("Build the benchmark", filter_proteins, inputs))
    for table in ("proteins", "aliases"):
        run.recorder.add_rows(table, benchmark.read_table(table))
    run.record_skipped_cells(benchmark.read_table("skipped_cells"))
    if unrecognized_files := run.dataset.unrecognized_files:
        log_message(f"Not read, since a dataset has no such file: {', '.join(unrecognized_files)}.")
        run.recorder.add_rows(
            "left_out",
            pd.DataFrame({"file": unrecognized_files}),
            reason="not a dataset's file name",
        )
    return benchmark


def create_fold_job(run: Run, benchmark: CacheEntry, protocol: ProtocolName) -> Job:
    study_size = run.settings.study_size
    inputs = {
        "benchmark": benchmark,
        "class_cap": study_size.class_cap,
        "fold_count": study_size.folds,
    }
    inputs |= {"protocol": protocol, "seed": run.settings.seed}
    return Job(f"Assign {protocol} folds", assign_folds, inputs)


def prepare_cohorts(run: Run, benchmark: CacheEntry) -> dict[ProtocolName, CacheEntry]:
    """Run and record `assign_folds` for each protocol in the settings."""
    jobs = {
        protocol: create_fold_job(run, benchmark, protocol) for protocol in run.settings.protocols
    }
    cohorts = run.executor.run_jobs("Assigning folds", jobs)
    for protocol, entry in cohorts.items():
        folds = entry.read_table("cohort")[["accession", "fold"]]
        run.recorder.add_rows("folds", folds, protocol=protocol)
    last_entry = cohorts[run.settings.protocols[-1]]  # the protocols have the same filters
    _record_filters(run, last_entry.read_table("filters"))
    _warn_about_small_classes(run, last_entry.read_table("cohort"))
    return cohorts


def _record_filters(run: Run, filters: pd.DataFrame) -> None:
    run.recorder.add_rows("filters", filters, position=filters.index + 1)
    removals = "; ".join(
        f"{row.filter}: {row.removed:,}" for row in filters.itertuples() if row.removed
    )
    protein_count = filters["remaining"].iloc[-1]
    log_message(f"Studying {protein_count:,} proteins. Excluded: {removals or 'none'}.")


def _warn_about_small_classes(run: Run, cohort: pd.DataFrame) -> None:
    test_sizes = pd.crosstab(cohort["fold"], cohort["class"])
    training_sizes = (test_sizes.sum() - test_sizes).min()
    small_classes = training_sizes.index[training_sizes <= run.settings.training.smote_neighbours]
    if len(small_classes):
        log_message(
            "Too few training proteins for `training.smote_neighbours` in some fold: "
            f"{', '.join(small_classes)}. SMOTE uses fewer neighbors there, and does not "
            "oversample a class of one protein."
        )
