"""The training steps that use labels: targets, each fold's networks, and calibration."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, matthews_corrcoef

from subloc.core.arrays import Array
from subloc.core.datasets.locations import MAX_CLASSES
from subloc.core.errors import InputError
from subloc.core.evaluation.protocols import assign_folds
from subloc.core.features.quantization import STEPS_PER_DEVIATION
from subloc.core.formats.list_cells import LIST_SEPARATOR
from subloc.core.predictor.calibration import (
    Calibrator,
    compute_reliability,
    select_classes,
    sigmoid,
)
from subloc.core.predictor.inputs import (
    BORROWED,
    EVERYTHING,
    EVIDENCE_KINDS,
    FUNCTION,
    FUSED,
    NO_ANNOTATIONS,
    SEQUENCE,
    SEQUENCE_ONLY,
    STUDENT,
)
from subloc.core.predictor.labels import NO_FOLD, Targets, TrainingLabels, propagate_folds
from subloc.core.predictor.model import (
    LEADING_COLUMNS,
    CalibrationResult,
    StoredPredictions,
    check_class_names,
)
from subloc.core.predictor.network import (
    TERM_EFFECT_STEP,
    FoldNetworks,
    Weights,
    compute_logits,
    dequantize_weights,
    quantize_weights,
)
from subloc.core.predictor.proteome import Proteome, TrainingData
from subloc.core.settings import PredictorSettings

INFERENCE_BATCH_SIZE = 2000
TEACHER_WEIGHT = 0.3
"""The weight of the fused network's probability, against the label, in a student's target."""


@dataclass(frozen=True, eq=False)
class FoldResult:
    networks: FoldNetworks
    logits: dict[str, Array]
    """By kind of evidence, for the proteins that these networks did not train on; else zeros."""


def count_usable_classes(pairs: pd.DataFrame, fold_count: int) -> pd.Series:
    """Return the size of each class that is large enough to appear in every fold."""
    sizes = pairs.drop_duplicates(["accession", "class"])["class"].value_counts().sort_index()
    usable = sizes[sizes >= fold_count]
    if len(usable) < 2:
        found = ", ".join(f"{name} ({size})" for name, size in sizes.head(10).items())
        raise InputError(
            f"A predictor needs two classes of {fold_count} proteins or more. "
            f"Found: {found or 'none'}."
        )
    if len(usable) > MAX_CLASSES:
        raise InputError(f"{len(usable)} classes are over the limit of {MAX_CLASSES}.")
    check_class_names(usable.index, LEADING_COLUMNS)
    if invalid := [name for name in usable.index if LIST_SEPARATOR in name]:
        raise InputError(f"A class cannot be named {invalid[0]!r}: '|' separates locations.")
    return usable


def build_targets(data: TrainingData, pairs: pd.DataFrame, fold_count: int, seed: int) -> Targets:
    """Build the label matrix, and folds that keep each family together."""
    proteins, class_sizes = data.proteome.proteins, count_usable_classes(pairs, fold_count)
    usable = pairs[pairs["class"].isin(class_sizes.index)]
    rows = proteins.index.get_indexer(pd.Index(usable["accession"]))
    if (rows < 0).any():
        raise InputError(f"{usable['accession'][rows < 0].iloc[0]!r} is not in the dataset.")
    labels = np.zeros((len(proteins), len(class_sizes)), bool)
    labels[rows, class_sizes.index.get_indexer(pd.Index(usable["class"]))] = True
    labeled_mask, families = labels.any(axis=1), proteins["family"].to_numpy()
    # A protein is stratified by its rarest class, unless that stratum cannot fill the folds.
    rarest = (labels[labeled_mask] / labels.sum(axis=0)).argmax(axis=1)
    stratum_sizes = np.bincount(rarest)
    strata = np.where(stratum_sizes[rarest] < fold_count, stratum_sizes.argmax(), rarest)
    folds = assign_folds(strata, families[labeled_mask], "strict", fold_count, seed)
    curated: dict[str, tuple[str, ...]] = {}
    for accession, name in sorted(set(zip(pairs["accession"], pairs["class"], strict=True))):
        curated[accession] = (*curated.get(accession, ()), name)
    return Targets(
        class_sizes,
        labels,
        propagate_folds(families, families[labeled_mask], folds),
        pd.Series([curated.get(accession, ()) for accession in proteins.index], dtype=object),
    )


def fit_fused_network(
    proteome: Proteome, labels: TrainingLabels, settings: PredictorSettings, seed: int, device: str
) -> Weights:
    from subloc.core.predictor.optimization import fit_network  # a cached run skips PyTorch

    rows = np.flatnonzero(labels.labeled_mask)
    inputs = proteome.build_own_inputs(rows, labels)
    return fit_network(inputs, labels.labels[rows], settings, seed, device)


def train_fold(
    data: TrainingData,
    targets: Targets,
    fold: int,
    settings: PredictorSettings,
    seed: int,
    device: str,
) -> FoldResult:
    """Train the fused network and its student without the families of `fold`."""
    from subloc.core.predictor.optimization import fit_network

    proteome, labels, seed = data.proteome, targets.withhold_fold(fold), seed + fold
    families = proteome.proteins["family"].to_numpy()
    held_out_folds = {
        network: targets.get_held_out_folds(network, families, settings.folds)
        for network in (FUSED, STUDENT)
    }
    fused = _round_weights(fit_fused_network(proteome, labels, settings, seed, device))

    # The student's unlabeled proteins are model-labeled, by the fused network.
    has_target = labels.labeled_mask | (proteome.proteins["evidence"] != SEQUENCE_ONLY).to_numpy()
    rows = np.flatnonzero(has_target & (held_out_folds[STUDENT] != fold))
    teacher_logits = [
        compute_logits(fused, proteome.build_own_inputs(batch, labels))
        for batch in _batch_rows(rows)
    ]
    teacher_weights = np.where(labels.labeled_mask[rows], TEACHER_WEIGHT, 1)[:, None]
    soft_targets = teacher_weights * sigmoid(np.vstack(teacher_logits))
    soft_targets += (1 - teacher_weights) * labels.labels[rows]
    inputs = proteome.build_own_inputs(rows, labels, [SEQUENCE])
    student = _round_weights(fit_network(inputs, soft_targets, settings, seed, device))

    weights, logits = {FUSED: fused, STUDENT: student}, {}
    for evidence, kind in EVIDENCE_KINDS.items():
        donors = data.donor_indices if evidence == BORROWED else np.arange(len(families))
        is_predicted = np.isin(held_out_folds[kind.network], [fold, NO_FOLD]) & (donors >= 0)
        logits[evidence] = np.zeros(labels.labels.shape, np.float32)
        for batch in _batch_rows(np.flatnonzero(is_predicted)):
            codes = proteome.sequence_features.get_codes(batch)
            inputs = proteome.build_inputs(codes, donors[batch], labels, kind.input_names)
            logits[evidence][batch] = compute_logits(weights[kind.network], inputs)
    return FoldResult(FoldNetworks(weights, _compute_term_effects(data, fused, labels)), logits)


def calibrate_folds(
    data: TrainingData, targets: Targets, fold_results: Sequence[FoldResult]
) -> CalibrationResult:
    """Calibrate each fold on the other folds' proteins, then predict and score the proteome."""
    proteins, labels, folds = data.proteome.proteins, targets.labels, targets.folds
    fold_count, all_rows = len(fold_results), np.arange(len(folds))
    has_evidence = {
        EVERYTHING: (proteins["evidence"] == EVERYTHING).to_numpy(),
        NO_ANNOTATIONS: data.has_partners,
        BORROWED: data.donor_indices >= 0,
        SEQUENCE_ONLY: True,
    }
    probabilities, thresholds = np.zeros((2, len(EVIDENCE_KINDS), *labels.shape))
    calibrators: dict[str, list[Calibrator]] = {evidence: [] for evidence in EVIDENCE_KINDS}
    scores, reliability = [], []
    for index, (evidence, kind) in enumerate(EVIDENCE_KINDS.items()):
        logits = np.stack([result.logits[evidence] for result in fold_results])
        held_out_logits, is_tested = (
            logits[folds, all_rows],
            has_evidence[evidence] & labels.any(axis=1),
        )
        held_out_folds = targets.get_held_out_folds(
            kind.network, proteins["family"].to_numpy(), fold_count
        )
        for fold in range(fold_count):
            rows = is_tested & (folds != fold)
            calibrator = Calibrator.fit(held_out_logits[rows], labels[rows])
            calibrators[evidence].append(calibrator)
            weight = np.where(held_out_folds == NO_FOLD, 1 / fold_count, held_out_folds == fold)
            probabilities[index] += weight[:, None] * calibrator.transform(logits[fold])
            thresholds[index] += weight[:, None] * calibrator.thresholds
        if is_tested.any():
            tested, expected = probabilities[index][is_tested], labels[is_tested]
            table = _score_classes(tested, thresholds[index][is_tested], expected, targets.classes)
            scores.append(table.assign(evidence=evidence))
            reliability.append(compute_reliability(tested, expected).assign(evidence=evidence))

    def select_predictions(evidence: Sequence[str] | pd.Series) -> StoredPredictions:
        rows = pd.Index(EVIDENCE_KINDS).get_indexer(pd.Index(evidence)), all_rows
        return StoredPredictions.from_probabilities(
            probabilities[rows], thresholds[rows], targets.classes
        )

    return CalibrationResult(
        calibrators,
        select_predictions(proteins["evidence"]),
        select_predictions([SEQUENCE_ONLY]),
        pd.concat(scores, ignore_index=True),
        pd.concat(reliability, ignore_index=True),
    )


def _round_weights(weights: Weights) -> Weights:
    """Return the weights at their stored precision, so that stored predictions match them."""
    return dequantize_weights(quantize_weights(weights))


def _compute_term_effects(
    data: TrainingData, weights: Weights, labels: TrainingLabels
) -> Array | None:
    if data.term_codes is None:
        return None
    inputs = {FUNCTION: data.term_codes / np.float32(STEPS_PER_DEVIATION)}
    effects = compute_logits(weights, inputs) - np.log(labels.prior / (1 - labels.prior))
    return (effects / TERM_EFFECT_STEP).round().clip(0, 127).astype(np.int8)


def _score_classes(
    probabilities: Array, thresholds: Array, labels: Array, classes: list[str]
) -> pd.DataFrame:
    predicted = select_classes(probabilities, thresholds)
    true_positives, sizes = (predicted & labels).sum(axis=0), labels.sum(axis=0)
    table = pd.DataFrame(
        {
            "class": classes,
            "proteins": sizes,
            "threshold": thresholds.mean(axis=0),
            "precision": true_positives / np.maximum(predicted.sum(axis=0), 1),
            "recall": true_positives / np.maximum(sizes, 1),
            "f1": 2 * true_positives / np.maximum(predicted.sum(axis=0) + sizes, 1),
        }
    )[sizes > 0]
    return table.assign(
        mcc=[matthews_corrcoef(labels[:, n], predicted[:, n]) for n in table.index],
        average_precision=[
            average_precision_score(labels[:, n], probabilities[:, n]) for n in table.index
        ],
    )


def _batch_rows(rows: Array) -> list[Array]:
    return [rows[n : n + INFERENCE_BATCH_SIZE] for n in range(0, len(rows), INFERENCE_BATCH_SIZE)]
