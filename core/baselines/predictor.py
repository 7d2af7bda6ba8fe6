"""The multi-label predictor as a method of the study, in which a protein has one class."""

from dataclasses import replace

import numpy as np
import pandas as pd

from subloc.core.arrays import Array
from subloc.core.evaluation.protocols import get_class_names
from subloc.core.predictor.labels import Targets, propagate_folds
from subloc.core.predictor.network import compute_logits
from subloc.core.predictor.proteome import TrainingData
from subloc.core.predictor.training import fit_fused_network
from subloc.core.settings import PredictorSettings


def predict_study_fold(
    data: TrainingData,
    targets: Targets,
    cohort: pd.DataFrame,
    fold: int,
    settings: PredictorSettings,
    seed: int,
    device: str,
) -> Array:
    """Return the top class of a strict fold's proteins, with their families' labels withheld."""
    proteome = data.proteome
    rows = proteome.proteins.index.get_indexer(pd.Index(cohort["accession"]))
    families = proteome.proteins["family"].to_numpy()
    folds = propagate_folds(families, families[rows], cohort["fold"].to_numpy())
    labels = replace(targets, folds=folds).withhold_fold(fold)
    weights = fit_fused_network(proteome, labels, settings, seed + fold, device)
    inputs = proteome.build_own_inputs(rows[folds[rows] == fold], labels)
    logits = pd.DataFrame(compute_logits(weights, inputs), columns=targets.classes)
    logits = logits.reindex(columns=get_class_names(cohort), fill_value=-np.inf)
    return logits.to_numpy().argmax(axis=1)
