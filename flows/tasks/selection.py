"""Feature ranking, and cross-validation of the classifiers over feature counts."""

from collections import Counter
from itertools import batched
from typing import TYPE_CHECKING

import pandas as pd

from subloc.core.classifiers.registry import CLASSIFIERS
from subloc.core.evaluation.cross_validation import CrossValidation
from subloc.core.evaluation.sweep import FeatureCountSweep
from subloc.core.selection.count_search import CountSearch
from subloc.core.settings import ProtocolName, SelectionSettings, TrainingSettings
from subloc.flows.execution.jobs import Job
from subloc.flows.tasks.features import FeatureVariant, StudyData
from subloc.storage.cache import CacheContents, CacheEntry, read_joined_features

if TYPE_CHECKING:
    from subloc.flows.execution.run import Run

type Rankings = dict[FeatureVariant, CacheEntry]
type Sweeps = dict[tuple[FeatureVariant, str], FeatureCountSweep]
"""By variant and classifier name."""


def rank_features(
    blocks: list[CacheEntry],
    cohort: CacheEntry,
    protocol: ProtocolName,
    settings: SelectionSettings,
    seed: int,
) -> CacheContents:
    """Return each fold's mRMR ranking. Boruta filters one-hot terms first."""
    validation, feature_names = _load_cross_validation(blocks, cohort, protocol, seed)
    rankings = validation.rank_features_by_fold(settings)
    return {"rankings": rankings.assign(feature=feature_names[rankings["column"]])}


def score_counts(
    blocks: list[CacheEntry],
    cohort: CacheEntry,
    protocol: ProtocolName,
    ranking: CacheEntry,
    classifier: str,
    counts: list[int],
    settings: TrainingSettings,
    seed: int,
) -> CacheContents:
    """Return the out-of-fold predictions of SMOTE and `classifier`, at each feature count."""
    validation, _ = _load_cross_validation(blocks, cohort, protocol, seed)
    predictions = validation.predict(ranking.read_table("rankings"), classifier, counts, settings)
    return {"predictions": predictions}


def _load_cross_validation(
    blocks: list[CacheEntry], cohort: CacheEntry, protocol: ProtocolName, seed: int
) -> tuple[CrossValidation, pd.Index]:
    proteins = cohort.read_table("cohort")
    features = read_joined_features(blocks, proteins["accession"])
    labels, folds = proteins["label"].to_numpy(), proteins["fold"].to_numpy()
    return CrossValidation(features.values, labels, folds, protocol, seed), features.names


def compute_rankings(run: Run, data: StudyData) -> Rankings:
    """Run and record `rank_features` for each variant."""
    common = {"settings": run.settings.selection, "seed": run.settings.seed}
    jobs = {
        variant: Job(
            f"Rank {variant}",
            rank_features,
            data.build_inputs(variant, protocol=variant.protocol, **common),
        )
        for variant in data.blocks
    }
    term_names = data.benchmark.read_table("term_names").set_index("term")["name"]
    rankings = dict(run.executor.iterate_results("Ranking features", jobs))
    for variant, entry in rankings.items():
        table = entry.read_table("rankings").drop(columns="column")
        names = table["feature"].map(term_names)
        run.recorder.add_rows("rankings", table, name=names, **variant._asdict())
    return rankings


def score_classifiers(run: Run, data: StudyData, rankings: Rankings) -> Sweeps:
    """Run incremental feature selection for each variant and classifier, in rounds of tasks."""
    sweeps = _create_sweeps(run, data, rankings)

    def create_job(variant: FeatureVariant, classifier: str, counts: tuple[int, ...]) -> Job:
        inputs = data.build_inputs(variant, protocol=variant.protocol, ranking=rankings[variant])
        inputs |= {"classifier": classifier, "counts": counts}
        inputs |= {"settings": run.settings.training, "seed": run.settings.seed}
        count_range = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
        return Job(f"Score {classifier} on the top {count_range} {variant}", score_counts, inputs)

    while jobs := {
        (variant, classifier, counts): create_job(variant, classifier, counts)
        for (variant, classifier), sweep in sweeps.items()
        for counts in batched(
            sweep.get_pending_counts(), CLASSIFIERS[classifier].counts_per_task, strict=False
        )
    }:
        pending_jobs = Counter((variant, classifier) for variant, classifier, _ in jobs)
        results = run.executor.iterate_results("Scoring classifiers", jobs)
        for (variant, classifier, counts), entry in results:
            sweep = sweeps[variant, classifier]
            sweep.add_predictions(counts, entry.read_matrix("predictions"))
            pending_jobs[variant, classifier] -= 1
            if not pending_jobs[variant, classifier] and not sweep.get_pending_counts():
                _record_sweep(run, sweep, classifier=classifier, **variant._asdict())
    return sweeps


def _create_sweeps(run: Run, data: StudyData, rankings: Rankings) -> Sweeps:
    feature_counts = {
        variant: int(rankings[variant].read_table("rankings")["rank"].max())
        for variant in data.blocks
    }
    sweeps: Sweeps = {}
    # The widest variants run first: they give the main result, and their tasks take the longest.
    for variant in sorted(feature_counts, key=lambda variant: -feature_counts[variant]):
        cohort = data.cohorts[variant.protocol].read_table("cohort")
        for classifier in reversed(run.settings.classifiers):
            grids = CLASSIFIERS[classifier].coarse_grid, CLASSIFIERS[classifier].fine_grid
            search = CountSearch.from_grids(feature_counts[variant], *grids, run.settings)
            sweeps[variant, classifier] = FeatureCountSweep(cohort, search, variant.protocol)
    return sweeps


def _record_sweep(run: Run, sweep: FeatureCountSweep, **key_columns: str) -> None:
    run.recorder.add_rows("fold_metrics", sweep.compute_fold_metrics(), **key_columns)
    run.recorder.add_rows("class_metrics", sweep.compute_class_metrics(), **key_columns)
    for selected in (True, False):
        result, predictions = sweep.compute_result(selected=selected)
        run.recorder.add_rows("results", result, selected=selected, **key_columns)
        run.recorder.add_rows("predictions", predictions, selected=selected, **key_columns)
