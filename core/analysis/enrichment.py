"""Enrichment of compartments in a list of proteins, relative to a background."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control, hypergeom

from subloc.core.analysis.summaries import PredictedList, count_classes
from subloc.core.datasets.organisms import Organism
from subloc.core.errors import InputError
from subloc.core.predictor.inputs import SEQUENCE_ONLY
from subloc.core.predictor.model import HUMAN_ORTHOLOG, Model
from subloc.core.queries.resolution import resolve_all_genes

SIGNIFICANCE_LEVEL = 0.05


class Stratum(NamedTuple):
    """The predicted classes of tested proteins and of their background, by protein."""

    tested: pd.Series
    background: pd.Series


class Enrichment(NamedTuple):
    table: pd.DataFrame
    background_description: str

    def format_summary(self) -> str:
        enriched = self.table[self.table["corrected_p"] < SIGNIFICANCE_LEVEL].to_dict("records")
        details = "; ".join(
            f"{row['class']} ({row['proteins']:,} proteins, {row['fold']:.1f} times the expected, "
            f"corrected p = {max(row['corrected_p'], 1e-300):.1g})"
            for row in enriched
        )
        return f"Enriched: {details}." if enriched else "No compartment is significantly enriched."


def compute_list_enrichment(
    model: Model, tested: PredictedList, background: PredictedList | None, *, sequence_only: bool
) -> Enrichment:
    """Test a list against `background`, or else against its organism's proteins.

    Predictions from the sequence alone assign classes at other rates, so new sequences that have
    no other input are compared with the background's sequence-only predictions.

    Raises:
        InputError: If no query or no background protein was predicted, or the background is of
            another organism, or has no protein that the list lacks.
    """
    proteins = tested.proteins
    if proteins.empty:
        raise InputError("Enrichment cannot be computed: no query matched a protein.")
    if background is None:
        reference, description = _predict_default_background(model, tested, sequence_only)
    else:
        _check_same_organism(tested, background)
        reference, description = _describe_background(background, proteins.index)
    if reference.index.isin(proteins.index).all():
        raise InputError(
            "Enrichment cannot be computed: every protein of the background is in the list."
        )
    strata = [Stratum(proteins["locations"], reference)]
    is_bare = (proteins["accession"] == "") & (proteins["evidence"] == SEQUENCE_ONLY)
    if is_bare.any() and reference.index.isin(model.proteins.index).all():
        sequence_reference = model.get_atlas(sequence_only=True)["locations"][reference.index]
        strata = [
            Stratum(proteins["locations"][~is_bare], reference),
            Stratum(proteins["locations"][is_bare], sequence_reference),
        ]
    return Enrichment(run_fisher_tests(strata, model.classes), description)


def run_fisher_tests(strata: Sequence[Stratum], classes: Sequence[str]) -> pd.DataFrame:
    """Return a one-sided stratified Fisher test of each class, corrected by Benjamini-Hochberg.

    A tested protein that its background lacks is added to it.
    """
    observed, background_counts, expected = (pd.Series(0, classes) for _ in range(3))
    null_distributions = {name: np.ones(1) for name in classes}
    for tested, background in (stratum for stratum in strata if len(stratum.tested)):
        population = tested.combine_first(background)
        counts = count_classes(population, classes)
        observed = observed + count_classes(tested, classes)
        background_counts = background_counts + counts
        expected = expected + counts * len(tested) / len(population)
        for name, count in counts.items():
            draws = np.arange(min(count, len(tested)) + 1)
            masses = np.exp(hypergeom.logpmf(draws, len(population), count, len(tested)))
            null_distributions[name] = np.convolve(null_distributions[name], masses)
    p_values = [min(null_distributions[name][observed[name] :].sum(), 1.0) for name in classes]
    table = pd.DataFrame(
        {
            "proteins": observed,
            "expected": expected,
            "fold": observed / expected,
            "background": background_counts,
            "p_value": p_values,
            "corrected_p": false_discovery_control(p_values),
        }
    )
    table = table.rename_axis("class").reset_index()
    return table.sort_values(["p_value", "proteins"], ascending=[True, False], ignore_index=True)


def _get_ortholog_organism(predictions: PredictedList) -> Organism | None:
    """Return the list's organism if it is predicted through human orthologs, and else None."""
    has_orthologs = (predictions.proteins["evidence"] == HUMAN_ORTHOLOG).any()
    return predictions.request.organism if has_orthologs else None


def _check_same_organism(tested: PredictedList, background: PredictedList) -> None:
    organisms = [_get_ortholog_organism(each) for each in (tested, background)]
    if organisms[0] != organisms[1] and len(background.proteins):
        tested_kind, background_kind = (
            f"{each.name} genes" if each else "human proteins or sequences" for each in organisms
        )
        raise InputError(
            f"Enrichment cannot be computed: the list has {tested_kind}, and its background has "
            f"{background_kind}. If both have identifiers of one organism, set `organism`."
        )


def _predict_default_background(
    model: Model, tested: PredictedList, sequence_only: bool
) -> tuple[pd.Series, str]:
    if organism := _get_ortholog_organism(tested):
        request = replace(tested.request, queries=resolve_all_genes(organism, model))
        genes = PredictedList.from_request(model, request, sequence_only=sequence_only).proteins
        description = f"the {len(genes):,} {organism.name} genes that have a prediction"
        return genes["locations"], description
    locations = model.get_atlas(sequence_only=sequence_only)["locations"]
    return locations, f"all {len(locations):,} proteins of the {model.metadata.dataset} dataset"


def _describe_background(background: PredictedList, tested: pd.Index) -> tuple[pd.Series, str]:
    locations = background.proteins["locations"]
    if locations.empty:
        raise InputError(
            "Enrichment cannot be computed: no identifier of the background matched a protein of "
            "the list's organism."
        )
    description = f"a list of {len(locations):,} proteins"
    if added_count := len(tested.difference(locations.index)):
        description += f" plus {added_count:,} of the tested proteins, which it lacked"
    if unmatched_count := (background.table["status"] != "ok").sum():
        description += f" ({unmatched_count:,} more of the background's ids had no prediction)"
    return locations, description
