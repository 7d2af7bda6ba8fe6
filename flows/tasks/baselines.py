"""The baseline methods. Their predictions are class indices, in the order of the cohort.

To add a baseline:

1. Write the method in `core/baselines/`, and its task and `_run_*` function in this module.
2. Add an entry to `BASELINES` below, and its key to `BaselineName` in `core/settings.py`.
3. Add the key to `BASELINE_LABELS` in `dashboard/display_text.py`, and to `METHOD_DESCRIPTIONS` in
   `dashboard/views/baselines.py`.
"""

from collections.abc import Callable, Mapping
from itertools import batched
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from subloc.core.alignment.blast import (
    BLAST_INSTALL_HINT,
    is_blast_installed,
    read_stored_blast_hits,
    run_blast,
)
from subloc.core.arrays import Array
from subloc.core.baselines.label_transfer import (
    predict_by_best_hit,
    predict_by_neighbors,
    predict_largest_class,
)
from subloc.core.baselines.predictor import predict_study_fold
from subloc.core.errors import SublocError
from subloc.core.features.graph import Graph
from subloc.core.settings import PRESETS, BaselineName, BaselineSettings, ProtocolName
from subloc.flows.execution.dataset_parts import DatasetParts
from subloc.flows.execution.jobs import Job
from subloc.flows.execution.progress import format_for_interface
from subloc.flows.execution.step_codecs import StepResult, decode_cohort
from subloc.flows.tasks.benchmark import create_fold_job
from subloc.flows.tasks.features import StudyData
from subloc.flows.tasks.predictor import CachedPipeline
from subloc.storage.cache import CacheContents, CacheEntry

if TYPE_CHECKING:
    from subloc.flows.execution.run import Run

QUERIES_PER_TASK = 400
STRICT_FOLDS_NOTE = "Trained and tested on the strict folds."


def assign_largest_class(cohorts: dict[ProtocolName, CacheEntry]) -> CacheContents:
    """Predict the largest class of the training folds, under each protocol."""
    return {
        protocol: predict_largest_class(cohort.read_table("cohort"))
        for protocol, cohort in cohorts.items()
    }


def transfer_neighbor_labels(
    parts: DatasetParts, network_names: tuple[str, ...], cohorts: dict[ProtocolName, CacheEntry]
) -> CacheContents:
    """Predict by a vote of each protein's network neighbors, under each protocol."""
    with parts.open_dataset() as dataset:
        graph = Graph.from_edges(dataset.edges(network_names))
    return {
        protocol: predict_by_neighbors(cohort.read_table("cohort"), graph, protocol)
        for protocol, cohort in cohorts.items()
    }


def read_blast_hits(parts: DatasetParts, cohort: CacheEntry) -> CacheContents:
    """Return the dataset's stored BLAST hits, or no contents if they do not cover `cohort`."""
    accessions = cohort.read_table("cohort")["accession"]
    with parts.open_dataset() as dataset:
        hits = read_stored_blast_hits(dataset, accessions)
    return {} if hits is None else {"hits": hits}


def search_blast_batch(
    parts: DatasetParts, queries: list[str], targets: list[str]
) -> CacheContents:
    """Return the blastp hits of the accessions `queries` among the accessions `targets`."""
    with parts.open_dataset() as dataset:
        sequences = dataset.proteins["sequence"]
    return {"hits": run_blast(sequences[queries], sequences[targets])}


def transfer_best_hit_labels(
    searches: list[CacheEntry], cohorts: dict[ProtocolName, CacheEntry]
) -> CacheContents:
    """Predict the class of each protein's best BLAST hit, under each protocol."""
    hits = pd.concat([search.read_table("hits") for search in searches])
    return {
        protocol: predict_by_best_hit(cohort.read_table("cohort"), hits, protocol)
        for protocol, cohort in cohorts.items()
    }


def train_deeploc(
    parts: DatasetParts,
    cohort: CacheEntry,
    fold: int,
    size: str,
    residues: int,
    epochs: int,
    seed: int,
    device: str,
) -> CacheContents:
    """Train DeepLoc on the other folds, and return its predictions for `fold`."""
    from subloc.core.baselines.deeploc import DeepLoc
    from subloc.core.neural import limit_torch_threads

    limit_torch_threads()
    proteins = cohort.read_table("cohort").set_index("accession")
    with parts.open_dataset() as dataset:
        proteins = proteins.assign(sequence=dataset.proteins["sequence"])
    train, test = proteins[proteins["fold"] != fold], proteins[proteins["fold"] == fold]
    model = DeepLoc(size, residues=residues, epochs=epochs, seed=seed, device=device)
    model.fit(train["sequence"].tolist(), train["label"], train["family"])
    return {
        "predictions": model.predict(test["sequence"].tolist()),
        "training": pd.DataFrame({"validation_loss": model.losses_}),
    }


class BaselineResult(NamedTuple):
    predictions: Mapping[ProtocolName, Array]
    """Empty if the method could not run, in which case `note` has the reason."""
    note: str = ""


def _run_largest_class(run: Run, data: StudyData) -> BaselineResult:
    job = Job("Predict the largest class", assign_largest_class, {"cohorts": data.cohorts})
    return _read_protocol_predictions(run.executor.run_job(job), data)


def _run_neighbor_vote(run: Run, data: StudyData) -> BaselineResult:
    if not run.dataset.networks:
        return BaselineResult({}, "Not run: the dataset has no network.")
    inputs = {
        "parts": DatasetParts.from_dataset(run.dataset, "network"),
        "network_names": run.settings.network.sources,
        "cohorts": data.cohorts,
    }
    job = Job("Transfer labels from network neighbours", transfer_neighbor_labels, inputs)
    return _read_protocol_predictions(run.executor.run_job(job), data)


def _run_blast_transfer(run: Run, data: StudyData) -> BaselineResult:
    cohort = data.first_cohort
    inputs = {"parts": DatasetParts.from_dataset(run.dataset, "blast"), "cohort": cohort}
    searches = [run.executor.run_job(Job("Read stored BLAST hits", read_blast_hits, inputs))]
    if "hits" not in searches[0].open_parts():
        if not is_blast_installed():
            return BaselineResult({}, f"Not run. {BLAST_INSTALL_HINT}")
        searches = _run_blast_searches(run, cohort.read_table("cohort")["accession"].tolist())
    inputs = {"searches": searches, "cohorts": data.cohorts}
    job = Job("Transfer labels from the best BLAST hits", transfer_best_hit_labels, inputs)
    return _read_protocol_predictions(run.executor.run_job(job), data)


def _run_blast_searches(run: Run, accessions: list[str]) -> list[CacheEntry]:
    parts = DatasetParts.from_dataset(run.dataset)
    jobs = {
        index: Job(
            f"BLAST from protein {index * QUERIES_PER_TASK + 1:,} of {len(accessions):,}",
            search_blast_batch,
            {"parts": parts, "queries": list(batch), "targets": accessions},
        )
        for index, batch in enumerate(batched(accessions, QUERIES_PER_TASK, strict=False))
    }
    return list(run.executor.run_jobs("Running BLAST", jobs).values())


def _run_predictor(run: Run, data: StudyData) -> BaselineResult:
    cohort = run.executor.run_job(create_fold_job(run, data.benchmark, "strict"))
    pipeline = CachedPipeline.from_run(run)
    try:
        inputs = pipeline.prepare_inputs(data.benchmark.read_table("labels"))
    except SublocError as error:  # for example, ESM-2 is unavailable; the study continues
        return BaselineResult({}, format_for_interface(f"Not run. {error}"))
    inputs |= {"cohort": StepResult(cohort.directory, decode_cohort)}
    fold_count = run.settings.study_size.folds
    results = pipeline.run_per_fold("Test the predictor", predict_study_fold, inputs, fold_count)
    predictions = _merge_fold_predictions([result.load_value() for result in results], cohort)
    return BaselineResult(dict.fromkeys(data.cohorts, predictions), STRICT_FOLDS_NOTE)


def _run_deeploc(run: Run, data: StudyData) -> BaselineResult:
    size, epochs = run.settings.baselines.deeploc_size, run.settings.baselines.deeploc_epochs
    residues = run.settings.study_size.deeploc_residues
    cohort = run.executor.run_job(create_fold_job(run, data.benchmark, "strict"))
    inputs = {"parts": DatasetParts.from_dataset(run.dataset), "cohort": cohort}
    inputs |= {"size": size, "epochs": epochs, "residues": residues, "seed": run.settings.seed}
    jobs = {
        fold: Job(
            f"Train DeepLoc, fold {fold + 1}",
            train_deeploc,
            inputs | {"fold": fold},
            {"device": run.settings.device},
        )
        for fold in range(run.settings.study_size.folds)
    }
    note = f"{STRICT_FOLDS_NOTE} The {size} network."
    if residues < PRESETS["full"].deeploc_residues or epochs < BaselineSettings().deeploc_epochs:
        note += (
            f" Shortened training: {residues} residues from a protein's ends, and at most "
            f"{epochs} epochs."
        )
    entries = run.executor.run_jobs("Training DeepLoc", jobs).values()
    fold_predictions = [entry.read_matrix("predictions") for entry in entries]
    predictions = _merge_fold_predictions(fold_predictions, cohort)
    return BaselineResult(dict.fromkeys(data.cohorts, predictions), note)


def _read_protocol_predictions(entry: CacheEntry, data: StudyData) -> BaselineResult:
    return BaselineResult(
        {protocol: np.array(entry.read_matrix(protocol)) for protocol in data.cohorts}
    )


def _merge_fold_predictions(fold_predictions: list[Array], cohort: CacheEntry) -> Array:
    folds = cohort.read_table("cohort")["fold"].to_numpy()
    predictions = np.empty_like(folds)
    for fold, predicted in enumerate(fold_predictions):
        predictions[folds == fold] = predicted
    return predictions


class Baseline(NamedTuple):
    features: str
    """The method's kind of input, as stored in the `features` column."""
    compute_result: Callable[[Run, StudyData], BaselineResult]


BASELINES: dict[BaselineName, Baseline] = {
    "largest-class": Baseline("none", _run_largest_class),
    "neighbours": Baseline("partners", _run_neighbor_vote),
    "blast": Baseline("sequence", _run_blast_transfer),
    "predictor": Baseline("fused", _run_predictor),
    "deeploc": Baseline("sequence", _run_deeploc),
}
"""In order of execution, fastest first."""
