"""Evaluation of a model's networks, for new sequences and for explanations."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from subloc.core.alignment.homology_search import HomologyHit, HomologySearch
from subloc.core.arrays import Array
from subloc.core.features.language_model import LanguageModel, restore_language_model
from subloc.core.predictor.calibration import Calibrator, select_class_names
from subloc.core.predictor.inputs import (
    BORROWED,
    EVIDENCE_KINDS,
    FUSED,
    MIN_DONOR_COVERAGE,
    MIN_DONOR_IDENTITY,
    SEQUENCE_ONLY,
    STUDENT,
)
from subloc.core.predictor.labels import NO_FOLD
from subloc.core.predictor.model import Model
from subloc.core.predictor.motifs import compute_descriptors, find_motifs, find_terminal_motifs
from subloc.core.predictor.network import Weights, compute_logits

MAX_TERMINAL_EFFECT = 0.1
"""The change in a sequence-only probability at which an altered terminus excludes the donor."""


class InferenceInput(NamedTuple):
    """One protein, as the networks receive it."""

    sequence_codes: Array
    evidence: str
    row: int | None = None
    """Of the protein or its homolog. It selects the fold, and any inputs but the sequence."""
    hit: HomologyHit | None = None
    note: str = ""


class Inference:
    def __init__(self, model: Model) -> None:
        self.model, self.proteome = model, model.proteome
        self.sequence_features = model.proteome.sequence_features
        self._all_folds = range(len(model.networks))
        self.training_labels = [model.targets.withhold_fold(fold) for fold in self._all_folds]
        families = model.proteins["family"].to_numpy()
        self._held_out_folds = {
            network: model.targets.get_held_out_folds(network, families, len(self._all_folds))
            for network in (FUSED, STUDENT)
        }

    @cached_property
    def language_model(self) -> LanguageModel:
        """The language model at the revision that the model was trained with."""
        return restore_language_model(self.model.metadata.checkpoint, self.sequence_features.recipe)

    def get_folds(self, protein: InferenceInput) -> Sequence[int]:
        """Return the fold that held out the protein's family, or all if none trained on it."""
        fold = self._get_fold(protein, EVIDENCE_KINDS[protein.evidence].network)
        return self._all_folds if fold == NO_FOLD else [fold]

    def get_weights(self, protein: InferenceInput, fold: int) -> Weights:
        return self.model.networks[fold].weights[EVIDENCE_KINDS[protein.evidence].network]

    def get_calibrator(self, protein: InferenceInput, fold: int) -> Calibrator:
        return self.model.calibration.calibrators[protein.evidence][fold]

    def prepare_known_protein(self, accession: str, sequence_only: bool) -> InferenceInput:
        row = int(self.model.proteins.index.get_indexer(pd.Index([accession]))[0])
        evidence = SEQUENCE_ONLY if sequence_only else self.model.proteins["evidence"].iloc[row]
        return InferenceInput(self._get_codes(row), evidence, row)

    def prepare_sequences(
        self, sequences: Sequence[str], sequence_only: bool
    ) -> list[InferenceInput]:
        codes = self.encode_sequences(sequences)
        hits = self._homology_search.find_best_hits(sequences, self._select_mean_pool(codes))
        return [
            self._select_evidence(*each, sequence_only)
            for each in zip(sequences, codes, hits, strict=True)
        ]

    def prepare_homolog(self, protein: InferenceInput) -> InferenceInput:
        """Return the same input with the homolog's own sequence."""
        return protein._replace(sequence_codes=self._get_codes(protein.row or 0))

    def encode_sequences(self, sequences: Sequence[str]) -> Array:
        features = self.sequence_features
        vectors = self.language_model.embed_sequences(sequences, self.model.device)
        descriptors = np.array(list(map(compute_descriptors, sequences)))
        return np.hstack(
            [features.vectors.encode(vectors), features.descriptors.encode(descriptors)]
        )

    def build_inputs(self, protein: InferenceInput, fold: int) -> dict[str, Array]:
        codes = np.atleast_2d(protein.sequence_codes)
        donor_rows = np.full(len(codes), protein.row or 0)
        input_names = EVIDENCE_KINDS[protein.evidence].input_names
        return self.proteome.build_inputs(
            codes, donor_rows, self.training_labels[fold], input_names
        )

    def compute_probabilities(self, protein: InferenceInput) -> Array:
        """Return a row of probabilities for each row of `protein.sequence_codes`."""
        by_fold = [
            self.get_calibrator(protein, fold).transform(
                compute_logits(self.get_weights(protein, fold), self.build_inputs(protein, fold))
            )
            for fold in self.get_folds(protein)
        ]
        return np.mean(by_fold, axis=0)

    def predict_sequences(self, sequences: Sequence[str], sequence_only: bool) -> pd.DataFrame:
        proteins = self.prepare_sequences(sequences, sequence_only)
        probabilities = np.vstack(list(map(self.compute_probabilities, proteins)))
        thresholds = [
            np.mean([self.get_calibrator(p, fold).thresholds for fold in self.get_folds(p)], axis=0)
            for p in proteins
        ]
        accessions, classes = self.model.proteins.index, self.model.classes
        columns = {
            "locations": select_class_names(probabilities, np.array(thresholds), classes),
            "evidence": [protein.evidence for protein in proteins],
            "out_of_fold": [
                "no" if self._get_fold(p, FUSED) == NO_FOLD else "yes" for p in proteins
            ],
            "homologue": [accessions[p.row] if p.hit else "" for p in proteins],
            "identity": [p.hit.identity if p.hit else np.nan for p in proteins],
            "motifs": list(map(find_motifs, sequences)),
            "note": [protein.note for protein in proteins],
        }
        return pd.DataFrame(columns).join(pd.DataFrame(probabilities.round(4), columns=classes))

    def _select_evidence(
        self, sequence: str, codes: Array, hit: HomologyHit | None, sequence_only: bool
    ) -> InferenceInput:
        protein, metadata = InferenceInput(codes, SEQUENCE_ONLY), self.model.metadata
        if hit is None:
            return protein
        min_coverage, max_coverage = sorted([hit.query_coverage, hit.target_coverage])
        # Wider than the rule for families, so that a fragment or a fusion gets its parent's fold.
        if hit.identity < metadata.family_identity or max_coverage < metadata.family_coverage:
            return protein
        protein, homolog = (
            protein._replace(row=hit.target_index, hit=hit),
            self.model.proteins.iloc[hit.target_index],
        )
        name = f"{homolog['symbol']} ({homolog.name})".strip()
        description = f"{name}, {hit.identity:.0%} identical where they align"
        is_distant = hit.identity < MIN_DONOR_IDENTITY or min_coverage < MIN_DONOR_COVERAGE
        if sequence_only or is_distant or homolog["evidence"] == SEQUENCE_ONLY:
            return protein._replace(note=f"Closest known protein: {description}.")
        homolog_motifs = find_terminal_motifs(self.proteome.sequences[hit.target_index])
        if hit.ends_differ or find_terminal_motifs(sequence) != homolog_motifs:
            query_probabilities, homolog_probabilities = map(
                self.compute_probabilities, (protein, self.prepare_homolog(protein))
            )
            if abs(query_probabilities - homolog_probabilities).max() >= MAX_TERMINAL_EFFECT:
                reason = "a terminus differs, which changes the sequence-only prediction"
                return protein._replace(note=f"Nothing is borrowed from {description}: {reason}.")
        note = f"Partners and terms are borrowed from {description}."
        return protein._replace(evidence=BORROWED, note=note)

    def _get_fold(self, protein: InferenceInput, network: str) -> int:
        return NO_FOLD if protein.row is None else self._held_out_folds[network][protein.row]

    def _get_codes(self, row: int) -> Array:
        return self.sequence_features.get_codes(np.array([row]))[0]

    def _select_mean_pool(self, codes: Array) -> Array:
        width = self.sequence_features.vectors.codes.shape[1] // len(self.language_model.pools)
        return codes[..., :width]

    @cached_property
    def _homology_search(self) -> HomologySearch:
        vectors = self._select_mean_pool(self.sequence_features.vectors.codes)
        return HomologySearch(self.proteome.sequences, vectors)
