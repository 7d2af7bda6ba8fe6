"""The paper's final model: a random forest on the top-ranked combined features."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from subloc.core.classifiers.paper_model import PaperModel
from subloc.core.settings import TrainingSettings
from subloc.flows.execution.jobs import Job
from subloc.flows.tasks.features import FeatureVariant, StudyData
from subloc.flows.tasks.selection import Sweeps
from subloc.storage.cache import CacheContents, CacheEntry, read_joined_features
from subloc.storage.model_names import OUT_OF_FOLD_MODEL
from subloc.storage.models import PAPER

if TYPE_CHECKING:
    from subloc.flows.execution.run import Run


def fit_paper_model(
    blocks: list[CacheEntry],
    cohort: CacheEntry,
    benchmark: CacheEntry,
    feature_count: int,
    fold_feature_counts: list[int],
    settings: TrainingSettings,
    mrmr_cut: float,
    seed: int,
) -> CacheContents:
    """Fit the forest on the uncapped benchmark, and return its probabilities for the proteome.

    A training protein's are from a forest that was fitted without its family's fold, on that
    fold's entry of `fold_feature_counts`, which was selected on the other folds.
    """
    proteins, studied = benchmark.read_table("proteins"), cohort.read_table("cohort")
    training = proteins[proteins["class"].isin(studied["class"])]

    def fit_and_predict(rows: pd.DataFrame, count: int, accessions: pd.Series) -> pd.DataFrame:
        model = PaperModel(count, settings, mrmr_cut=mrmr_cut, seed=seed)
        model.fit(read_joined_features(blocks, rows["accession"]).values, rows["class"].to_numpy())
        values = model.predict_proba(read_joined_features(blocks, accessions).values)
        return pd.DataFrame(values.astype(np.float32), pd.Index(accessions), model.classes_)

    accessions = blocks[0].read_features().accessions.to_series()
    probabilities = fit_and_predict(training, feature_count, accessions)
    folds = _assign_family_folds(training["family"], studied, len(fold_feature_counts))
    for fold, count in enumerate(fold_feature_counts):
        held_out = training["accession"][folds == fold]
        out_of_fold = fit_and_predict(training[folds != fold], count, held_out)
        # A class whose families are all in this fold has no column.
        out_of_fold = out_of_fold.reindex(columns=probabilities.columns, fill_value=0)
        probabilities.loc[out_of_fold.index] = out_of_fold.astype(np.float32)
    rows = probabilities.rename_axis(index="accession", columns="class").stack()
    return {
        "models": pd.DataFrame([{"n_features": feature_count, "proteins": len(training)}]),
        "probabilities": rows.rename("probability").reset_index(),
    }


def _assign_family_folds(families: pd.Series, cohort: pd.DataFrame, fold_count: int) -> pd.Series:
    """Return each family's fold in `cohort`. One that the class cap excluded gets a fold by id."""
    return families.map(cohort.groupby("family")["fold"].first()).fillna(families % fold_count)


def train_paper_model(run: Run, data: StudyData, sweeps: Sweeps) -> None:
    """Run and record `fit_paper_model`, if `sweeps` has the forest on strict combined features."""
    variant, settings = FeatureVariant("strict", "combined"), run.settings
    if (variant, "forest") not in sweeps:
        return
    inputs = data.build_inputs(
        variant,
        benchmark=data.benchmark,
        feature_count=sweeps[variant, "forest"].get_peak_count(),
        fold_feature_counts=sweeps[variant, "forest"].select_counts().tolist(),
        settings=settings.training,
        mrmr_cut=settings.selection.mrmr_cut,
        seed=settings.seed,
    )
    entry = run.executor.run_job(Job("Fit the paper's model", fit_paper_model, inputs))
    for table in ("models", "probabilities"):
        run.recorder.add_rows(table, entry.read_table(table), model=PAPER)
    run.recorder.add_rows("models", entry.read_table("models"), model=OUT_OF_FOLD_MODEL)
