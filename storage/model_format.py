"""Model format 1: the stored name and layout of each field of the predictor's dataclasses.

This is the only module that knows those names. Cache entries of training steps use them too.
"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from subloc.core.features.quantization import QuantizedMatrix
from subloc.core.formats.list_cells import join_list_cells, split_list_cells
from subloc.core.predictor.calibration import Calibrator
from subloc.core.predictor.inputs import (
    BORROWED,
    EVERYTHING,
    FUSED,
    INPUTS,
    NO_ANNOTATIONS,
    SEQUENCE_ONLY,
    STUDENT,
)
from subloc.core.predictor.labels import Targets
from subloc.core.predictor.model import CalibrationResult, Model, ModelMetadata, StoredPredictions
from subloc.core.predictor.network import FoldNetworks, dequantize_weights, quantize_weights
from subloc.core.predictor.proteome import Proteome, SequenceFeatures, TermAnnotations

type Parts = Mapping[str, Any]

VECTORS_PART = "vectors"
CALIBRATOR_ORDER = (EVERYTHING, NO_ANNOTATIONS, BORROWED, SEQUENCE_ONLY)
"""The second axis of the stored calibrators. Append to it, and never reorder it."""


def encode_model(model: Model) -> dict[str, Any]:
    sections = (
        encode_proteome(model.proteome),
        encode_targets(model.targets),
        encode_calibration(model.calibration),
    )
    parts = {name: part for section in sections for name, part in section.items()}
    parts["proteins"] = pd.concat([section["proteins"] for section in sections], axis=1)
    for fold, networks in enumerate(model.networks):
        parts |= encode_networks(networks, fold)
    return parts | {"about": pd.DataFrame([asdict(model.metadata)])}


def decode_model(parts: Parts, name: str, device: str) -> Model:
    """Return a model that reads each of its fields from `parts` on first access."""
    return Model.from_loaders(
        name=lambda: name,
        metadata=lambda: decode_metadata(parts),
        proteome=lambda: decode_proteome(parts),
        targets=lambda: decode_targets(parts),
        networks=lambda: [decode_networks(parts, n) for n in range(len(parts["calibrators"]))],
        calibration=lambda: decode_calibration(parts),
        device=lambda: device,
    )


def decode_metadata(parts: Parts) -> ModelMetadata:
    return ModelMetadata(**parts["about"].to_dict("records")[0])


def encode_proteome(proteome: Proteome) -> dict[str, Any]:
    from subloc.core.features.sequence_vectors import compute_digests

    features = proteome.sequence_features
    vectors = features.vectors.to_table().assign(digest=compute_digests(proteome.sequences))
    vectors.attrs["recipe"] = list(features.recipe)
    graphs = [(name, graph) for name in sorted(proteome.graphs) for graph in proteome.graphs[name]]
    parts = {
        "proteins": join_list_cells(proteome.proteins.reset_index()),
        "aliases": proteome.aliases,
        "sequences": pd.DataFrame({"sequence": proteome.sequences}),
        VECTORS_PART: vectors,
        "descriptors": features.descriptors.to_table(),
        **{name: matrix.to_table() for name, matrix in proteome.matrices.items()},
        "graphs": pd.DataFrame({"input": [name for name, _ in graphs]}),
        **{f"graph-{index}": graph for index, (_, graph) in enumerate(graphs)},
    }
    if annotations := proteome.annotations:
        parts |= {"terms": annotations.terms, "term_bits": annotations.membership}
    return parts


def decode_proteome(parts: Parts) -> Proteome:
    def load_proteins() -> pd.DataFrame:
        table = parts["proteins"].set_index("accession")
        return table[["symbol", "name", "family", "evidence"]].assign(
            motifs=split_list_cells(table["motifs"])
        )

    def load_sequence_features() -> SequenceFeatures:
        vectors, descriptors = parts[VECTORS_PART], QuantizedMatrix.from_table(parts["descriptors"])
        recipe = tuple(vectors.attrs["recipe"])
        return SequenceFeatures(QuantizedMatrix.from_table(vectors), recipe, descriptors)

    def load_graphs() -> dict[str, list[Any]]:
        graphs: dict[str, list[Any]] = {}
        for index, name in enumerate(parts["graphs"]["input"]):
            graphs.setdefault(name, []).append(parts[f"graph-{index}"])
        return graphs

    return Proteome.from_loaders(
        proteins=load_proteins,
        aliases=lambda: parts["aliases"],
        sequences=lambda: parts["sequences"]["sequence"].tolist(),
        sequence_features=load_sequence_features,
        matrices=lambda: {n: QuantizedMatrix.from_table(parts[n]) for n in INPUTS if n in parts},
        graphs=load_graphs,
        annotations=lambda: (
            TermAnnotations(parts["terms"], parts["term_bits"]) if "terms" in parts else None
        ),
    )


def encode_targets(targets: Targets) -> dict[str, Any]:
    return {
        "classes": targets.class_sizes.rename("proteins").rename_axis("class").reset_index(),
        "labels": targets.labels,
        "proteins": join_list_cells(
            pd.DataFrame({"fold": targets.folds, "curated": targets.curated})
        ),
    }


def decode_targets(parts: Parts) -> Targets:
    proteins, class_sizes = parts["proteins"], parts["classes"].set_index("class")["proteins"]
    curated = split_list_cells(proteins["curated"])
    return Targets(class_sizes, parts["labels"], proteins["fold"].to_numpy(), curated)


def encode_networks(networks: FoldNetworks, fold: int) -> dict[str, Any]:
    parts = {
        f"{network}-{fold}-{name}": codes
        for network, weights in networks.weights.items()
        for name, codes in quantize_weights(weights).items()
    }
    if networks.term_effects is not None:
        parts[f"term_effects-{fold}"] = networks.term_effects
    return parts


def decode_networks(parts: Parts, fold: int) -> FoldNetworks:
    weights = {}
    for network in (FUSED, STUDENT):
        prefix = f"{network}-{fold}-"
        codes = {
            name.removeprefix(prefix): parts[name] for name in parts if name.startswith(prefix)
        }
        weights[network] = dequantize_weights(codes)
    return FoldNetworks(weights, parts.get(f"term_effects-{fold}"))


def encode_calibration(calibration: CalibrationResult) -> dict[str, Any]:
    by_evidence = np.array([calibration.calibrators[evidence] for evidence in CALIBRATOR_ORDER])
    locations = {
        "locations": calibration.predictions.locations,
        "sequence_locations": calibration.sequence_predictions.locations,
    }
    return {
        "calibrators": np.ascontiguousarray(by_evidence.swapaxes(0, 1)),
        "proteins": join_list_cells(pd.DataFrame(locations)),
        "probabilities": calibration.predictions.scaled_probabilities,
        "sequence_probabilities": calibration.sequence_predictions.scaled_probabilities,
        "scores": calibration.scores,
        "reliability": calibration.reliability,
    }


def decode_calibration(parts: Parts) -> CalibrationResult:
    def load_calibrators() -> dict[str, list[Calibrator]]:
        by_evidence = zip(CALIBRATOR_ORDER, parts["calibrators"].swapaxes(0, 1), strict=False)
        return {evidence: [Calibrator(*rows) for rows in folds] for evidence, folds in by_evidence}

    def load_predictions(prefix: str) -> StoredPredictions:
        locations = split_list_cells(parts["proteins"][f"{prefix}locations"]).tolist()
        return StoredPredictions(parts[f"{prefix}probabilities"], locations)

    return CalibrationResult.from_loaders(
        calibrators=load_calibrators,
        predictions=lambda: load_predictions(""),
        sequence_predictions=lambda: load_predictions("sequence_"),
        scores=lambda: parts["scores"],
        reliability=lambda: parts["reliability"],
    )
