"""The leakage audit: the paper's model, scored as each source of leakage is removed."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from subloc.core.datasets.dataset import TERM_PARTS
from subloc.core.evaluation.audit import PAPER_FEATURE_COUNT, AuditStep, select_audit_steps
from subloc.core.evaluation.metrics import evaluate_predictions
from subloc.core.evaluation.protocols import drop_component_terms, get_class_names, sentences
from subloc.core.features.feature_sets import FEATURE_SETS, Features, count_features
from subloc.core.features.terms import FunctionalEmbedder
from subloc.core.settings import FunctionalSettings
from subloc.flows.execution.dataset_parts import DatasetParts
from subloc.flows.execution.jobs import Job
from subloc.flows.tasks.benchmark import create_fold_job
from subloc.flows.tasks.features import FeatureVariant, create_block_job
from subloc.flows.tasks.selection import rank_features, score_counts
from subloc.storage.cache import CacheContents, CacheEntry

if TYPE_CHECKING:
    from subloc.flows.execution.run import Run


def embed_non_component_terms(
    parts: DatasetParts, settings: FunctionalSettings, seed: int
) -> CacheContents:
    """Return the word2vec embedding of the BP, MF and KEGG terms, whatever their names."""
    with parts.open_dataset() as dataset:
        accessions = dataset.proteins.index
        corpus = sentences(drop_component_terms(dataset.terms), accessions, "paper")
    vectors = FunctionalEmbedder(settings, seed=seed).fit_transform(corpus)
    return {"features": Features.from_numbered_columns(vectors, accessions, "functional")}


def generate_random_features(benchmark: CacheEntry, feature_count: int, seed: int) -> CacheContents:
    """Return standard normal features, as a negative control."""
    accessions = pd.Index(benchmark.read_table("proteins").dropna(subset="class")["accession"])
    shape = len(accessions), feature_count
    values = np.random.default_rng(seed).standard_normal(shape, np.float32)
    return {"features": Features.from_numbered_columns(values, accessions, "random")}


def audit_leakage(run: Run, benchmark: CacheEntry) -> None:
    """Score and record a forest on the top PAPER_FEATURE_COUNT features, at each audit step."""
    settings, feature_set = run.settings, run.widest_feature_set
    steps = select_audit_steps(has_terms="functional" in FEATURE_SETS[feature_set])
    cohorts = run.executor.run_jobs(
        "Assigning folds",
        {step: create_fold_job(run, benchmark, step.fold_protocol) for step in steps},
    )
    feature_count = count_features(run.dataset, feature_set, settings)
    selected_count = min(PAPER_FEATURE_COUNT, feature_count)
    block_jobs = {
        (step, index): job
        for step in steps
        for index, job in enumerate(_create_block_jobs(run, benchmark, step, feature_count))
    }
    blocks = run.executor.run_jobs("Embedding for the audit", block_jobs)

    def create_job(verb: str, function: Callable[..., Any], step: AuditStep, **inputs: Any) -> Job:
        step_blocks = [entry for (block_step, _), entry in blocks.items() if block_step == step]
        inputs |= {"blocks": step_blocks, "cohort": cohorts[step], "seed": settings.seed}
        return Job(f"{verb} the audit's {step.name}, {step.protocol}", function, inputs)

    ranking_jobs = {
        step: create_job(
            "Rank", rank_features, step, protocol=step.fold_protocol, settings=settings.selection
        )
        for step in steps
    }
    common = {"classifier": "forest", "counts": [selected_count], "settings": settings.training}
    scoring_jobs = {
        step: create_job(
            "Score", score_counts, step, protocol=step.smote_protocol, ranking=entry, **common
        )
        for step, entry in run.executor.run_jobs("Ranking for the audit", ranking_jobs).items()
    }
    for step, entry in run.executor.iterate_results("Auditing", scoring_jobs):
        run.recorder.add_rows(
            "audit",
            _compute_scores(cohorts[step].read_table("cohort"), entry, settings.seed),
            position=steps.index(step) + 1,
            step=step.name,
            protocol=step.protocol,
            features="random" if step.term_source == "random" else feature_set,
            n_features=selected_count,
        )


def _create_block_jobs(
    run: Run, benchmark: CacheEntry, step: AuditStep, feature_count: int
) -> list[Job]:
    inputs: dict[str, Any] = {"seed": run.settings.seed}
    if step.term_source == "random":
        inputs |= {"benchmark": benchmark, "feature_count": feature_count}
        return [Job("Generate random features", generate_random_features, inputs)]
    protocol = "strict" if step.term_source == "no-components" else step.term_source
    jobs = {
        name: create_block_job(run, FeatureVariant(protocol, name))
        for name in FEATURE_SETS[run.widest_feature_set]
    }
    if step.term_source == "no-components" and "functional" in jobs:
        inputs |= {"parts": DatasetParts.from_dataset(run.dataset, *TERM_PARTS)}
        inputs |= {"settings": run.settings.functional}
        title = "Embed the terms without cellular components"
        jobs["functional"] = Job(title, embed_non_component_terms, inputs)
    return list(jobs.values())


def _compute_scores(cohort: pd.DataFrame, entry: CacheEntry, seed: int) -> pd.DataFrame:
    """Return one row of scores for the predictions in an entry of `score_counts`."""
    predicted = get_class_names(cohort).to_numpy()[entry.read_matrix("predictions")[0]]
    predictions = cohort.assign(predicted=predicted)
    is_correct = predictions["predicted"] == predictions["class"]
    scores = pd.DataFrame([evaluate_predictions(predictions, seed)]).drop(columns="coverage")
    return scores.assign(perfect_classes=is_correct.groupby(predictions["class"]).all().sum())
