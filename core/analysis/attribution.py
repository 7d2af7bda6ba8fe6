"""Attribution of one protein's prediction to its inputs, sequence regions, terms and partners."""

from dataclasses import dataclass
from itertools import product
from math import comb
from typing import Self

import numpy as np
import pandas as pd

from subloc.core.arrays import Array
from subloc.core.predictor.inference import Inference, InferenceInput
from subloc.core.predictor.inputs import EVIDENCE_KINDS, FUNCTION, INPUTS, PARTNERS, SEQUENCE_ONLY
from subloc.core.predictor.model import Model
from subloc.core.predictor.network import TERM_EFFECT_STEP, compute_logits
from subloc.core.queries.resolution import ResolvedQuery

SCAN_WINDOW_COUNT, MIN_SCAN_WINDOW = 16, 8
MAX_REASONS = 5


@dataclass(frozen=True, eq=False)
class Explanation:
    """Each table of effects has a column for each class, in log-odds: +0.7 doubles the odds."""

    inference: Inference
    protein: InferenceInput
    sequence: str

    @classmethod
    def from_query(cls, model: Model, query: ResolvedQuery, *, sequence_only: bool = False) -> Self:
        inference = model.inference
        if query.sequence:
            [protein] = inference.prepare_sequences([query.sequence], sequence_only)
            return cls(inference, protein, query.sequence)
        protein = inference.prepare_known_protein(query.model_accession, sequence_only)
        return cls(inference, protein, model.proteome.sequences[protein.row or 0])

    def compute_input_effects(self) -> pd.DataFrame:
        """Return the Shapley value of each input that the protein has."""
        effects = []
        for fold in self.inference.get_folds(self.protein):
            inputs = self.inference.build_inputs(self.protein, fold)
            inputs = {name: values for name, values in inputs.items() if values.any()}
            subsets = np.array(list(product([0, 1], repeat=len(inputs))), np.float32)
            presence = dict(zip(inputs, subsets.T[..., None], strict=True))
            logits = compute_logits(
                self.inference.get_weights(self.protein, fold), inputs, presence
            )
            slopes = self.inference.get_calibrator(self.protein, fold).slopes
            values = compute_shapley_values(subsets, logits * slopes)
            effects.append(self._build_table(values, [INPUTS[name].label for name in inputs]))
        return pd.concat(effects).groupby(level=0, sort=False).sum() / len(effects)

    def compute_region_effects(self) -> pd.DataFrame:
        """Return the decrease in the sequence-only logits when a region's pools equal the mean."""
        pool_regions = np.array([pool.region for pool in self.inference.language_model.pools])
        regions = list(dict.fromkeys(pool_regions.tolist()))
        width = self.inference.sequence_features.vectors.codes.shape[1]
        codes = np.tile(self.protein.sequence_codes, (len(regions), 1))
        column_regions = np.repeat(pool_regions, width // len(pool_regions))
        codes[:, :width] *= column_regions != np.array(regions)[:, None]
        return self._build_table(self._compute_logit_losses(codes), regions)

    def scan_sequence(self) -> pd.DataFrame:
        """Return the decrease in the sequence-only logits when a linker replaces each window.

        It runs the language model once per window, over the residues that the model reads.
        """
        length, model = len(self.sequence), self.inference.language_model
        read_length = min(length, model.head_length + model.tail_length)
        ranges = [(0, model.head_length), (length - model.tail_length, length)]
        size = max(MIN_SCAN_WINDOW, -(-read_length // SCAN_WINDOW_COUNT))
        windows = [
            (start, min(start + size, last))
            for first, last in (ranges if read_length < length else [(0, length)])
            for start in range(first, last, size)
        ]
        linker = "GS" * size
        mutants = [self.sequence[:a] + linker[: b - a] + self.sequence[b:] for a, b in windows]
        losses = self._compute_logit_losses(self.inference.encode_sequences(mutants))
        return self._build_table(losses, [f"{start + 1}-{stop}" for start, stop in windows])

    def list_partners(self) -> pd.DataFrame:
        """Return the partners whose labels the networks saw, by descending `weight`."""
        inference, proteins = self.inference, self.inference.model.proteins
        weights = np.zeros(len(proteins))
        if self.protein.evidence != SEQUENCE_ONLY:
            for graph in inference.proteome.neighbor_weights.get(PARTNERS, []):
                weights += graph[[self.protein.row]].toarray()[0]
        masks = [
            inference.training_labels[n].labeled_mask for n in inference.get_folds(self.protein)
        ]
        is_used = (weights > 0) & np.any(masks, axis=0)
        table = proteins.loc[is_used, ["symbol", "curated"]].assign(weight=weights[is_used])
        return table.sort_values("weight", ascending=False, kind="stable").reset_index()

    def compute_term_effects(self) -> pd.DataFrame:
        """Return the effect of each of the protein's terms on its own."""
        model, annotations = self.inference.model, self.inference.proteome.annotations
        if not annotations or FUNCTION not in EVIDENCE_KINDS[self.protein.evidence].input_names:
            return self._build_table(np.empty((0, len(model.classes))), [])
        indices = annotations.membership[[self.protein.row]].indices
        by_fold = (model.networks[n].term_effects for n in self.inference.get_folds(self.protein))
        effects = np.mean([each[indices] for each in by_fold if each is not None], axis=0)
        terms = annotations.terms.iloc[indices]
        names = (terms["name"] + " (" + terms["term"] + ")").str.strip().tolist()
        return self._build_table(effects * TERM_EFFECT_STEP, names)

    def compare_with_homolog(self) -> pd.DataFrame | None:
        """Return a new sequence's `probability`, its `parent`'s and the `change`, by class."""
        if self.protein.hit is None:
            return None
        proteins = {
            "parent": self.inference.prepare_homolog(self.protein),
            "probability": self.protein,
        }
        columns = {name: self.inference.compute_probabilities(p)[0] for name, p in proteins.items()}
        table = pd.DataFrame(columns, pd.Index(self.inference.model.classes, name="class"))
        return table.assign(change=table["probability"] - table["parent"])

    def _compute_logit_losses(self, altered_codes: Array) -> Array:
        codes = np.vstack([self.protein.sequence_codes, altered_codes])
        batch = self.protein._replace(sequence_codes=codes, evidence=SEQUENCE_ONLY)
        probabilities = self.inference.compute_probabilities(batch).clip(1e-6, 1 - 1e-6)
        logits = np.log(probabilities / (1 - probabilities))
        return logits[0] - logits[1:]

    def _build_table(self, values: Array, row_names: list[str]) -> pd.DataFrame:
        return pd.DataFrame(values, row_names, self.inference.model.classes)


def list_reasons(explanation: Explanation, classes: tuple[str, ...], *, scan: bool) -> pd.DataFrame:
    """Return the explanation of `classes` as one table: `class`, `kind`, `reason` and `effect`."""
    complete = {
        "input": explanation.compute_input_effects(),
        "region": explanation.compute_region_effects(),
    }
    ranked = {"term": explanation.compute_term_effects()}
    ranked |= {"residues": explanation.scan_sequence()} if scan else {}
    partners, comparison = explanation.list_partners(), explanation.compare_with_homolog()
    rows = []
    for name in classes:
        effects = {kind: table[name] for kind, table in complete.items()}
        effects |= {kind: t[name][t[name] > 0].nlargest(MAX_REASONS) for kind, t in ranked.items()}
        rows += [(name, kind, *pair) for kind, column in effects.items() for pair in column.items()]
        if len(partners):
            members = partners[[name in curated for curated in partners["curated"]]]
            symbols = members["symbol"].where(members["symbol"] != "", members["accession"])
            reason = (
                f"{len(members)} of {len(partners)} are there: {', '.join(symbols[:MAX_REASONS])}"
            )
            rows.append((name, "partners", reason.removesuffix(": "), np.nan))
    for name, row in comparison.iterrows() if comparison is not None else ():
        reason = f"{row['parent']:.3f} for the homologue, {row['probability']:.3f} here"
        rows.append((name, "change", reason, np.nan))
    return pd.DataFrame(rows, columns=["class", "kind", "reason", "effect"])


def compute_shapley_values(subsets: Array, values: Array) -> Array:
    """Return each player's Shapley value, given the `values` of all 0/1 `subsets` of players."""
    count, sizes = subsets.shape[1], subsets.sum(axis=1).astype(int)
    weights = np.array([1 / (count * comb(count - 1, n)) for n in range(count)] + [0])
    return np.where(subsets, weights[sizes - 1, None], -weights[sizes, None]).T @ values
