from itertools import product

import numpy as np
import pytest

from subloc.core.analysis.attribution import Explanation, compute_shapley_values
from subloc.core.queries.resolution import ResolvedQuery

ALBUMIN, TOMM20 = "P02768", "Q15388"
SECRETED = "Extracellular space or cell surface"


def explain_protein(model, accession, **options):
    return Explanation.from_query(model, ResolvedQuery(accession, accession=accession), **options)


def test_shapley_values_match_glove_game_solution():
    subsets = np.array(list(product([0, 1], repeat=3)), float)
    pair_counts = np.minimum(subsets[:, :2].sum(axis=1), subsets[:, 2])[:, None]
    values = compute_shapley_values(subsets, pair_counts)
    assert values.ravel() == pytest.approx([1 / 6, 1 / 6, 2 / 3])


def test_scan_sequence_finds_signal_peptide(bundled_model):
    effects = explain_protein(bundled_model, ALBUMIN).scan_sequence()
    assert effects[SECRETED].idxmax().startswith("1-")


def test_term_and_input_effects_support_predicted_class(bundled_model):
    explanation = explain_protein(bundled_model, TOMM20)
    term_effects = explanation.compute_term_effects()["Mitochondrion"]
    assert "transporter" in term_effects.idxmax()
    assert not term_effects.index.str.contains("mitochondri").any()
    assert explanation.compute_input_effects()["Mitochondrion"].sum() > 3


def test_partners_exclude_own_family_and_fold(bundled_model):
    accessions = explain_protein(bundled_model, TOMM20).list_partners()["accession"]
    groups = bundled_model.proteins[["family", "fold"]]
    assert len(accessions)
    assert (groups.loc[accessions] != groups.loc[TOMM20]).all(axis=None)


def test_sequence_only_explanation_has_no_other_input(bundled_model):
    explanation = explain_protein(bundled_model, TOMM20, sequence_only=True)
    assert explanation.compute_input_effects().index.tolist() == ["Sequence"]
    assert explanation.compute_term_effects().empty
    assert explanation.list_partners().empty
