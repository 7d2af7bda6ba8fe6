"""Inference with the bundled model."""

import numpy as np
import pytest

from subloc.core.alignment.homology_search import HomologySearch
from subloc.core.predictor.estimator import Predictor

SECRETED = "Extracellular space or cell surface"


@pytest.fixture(scope="module")
def sequences(human):
    return human.proteins["sequence"]


@pytest.fixture(scope="module")
def predict_sequences(bundled_model):
    def predict_with_bundled_model(*sequences, **options):
        fasta = "".join(f">{index}\n{sequence}\n" for index, sequence in enumerate(sequences))
        return Predictor.of(bundled_model).answers(fasta, **options)

    return predict_with_bundled_model


def substitute_residues(sequence, share):
    """Return `sequence` with random substitutions, except in the first 40 and last 10 residues."""
    random, residues = np.random.default_rng(0), np.array(list(sequence))
    indices = np.flatnonzero(random.random(len(residues) - 50) < share) + 40
    residues[indices] = random.choice(list("ADEGKLNQST"), len(indices))
    return "".join(residues)


def test_stored_vectors_and_probabilities_equal_recomputed_ones(bundled_model, sequences):
    inference, sample = bundled_model.inference, sequences.sample(6, random_state=0)
    all_codes = inference.encode_sequences(sample.tolist())
    for accession, codes in zip(sample.index, all_codes, strict=True):
        for sequence_only in (False, True):
            protein = inference.prepare_known_protein(accession, sequence_only)
            assert abs(protein.sequence_codes - codes).max() <= 1
            atlas = bundled_model.get_atlas(sequence_only=sequence_only)
            stored = atlas.loc[accession, bundled_model.classes].tolist()
            assert inference.compute_probabilities(protein)[0] == pytest.approx(stored, abs=1e-3)


def test_homolog_borrows_inputs_unless_terminus_is_altered(predict_sequences, sequences):
    albumin, cytosolic_tag = sequences["P02768"], sequences["P00441"]
    table = predict_sequences(
        albumin, substitute_residues(albumin, 0.15), albumin[24:], cytosolic_tag + albumin
    )
    assert table["accession"].tolist() == ["P02768", "", "", ""]
    assert table["homologue"].tolist() == ["", *["P02768"] * 3]
    assert table["evidence"][1:].tolist() == ["borrowed from a homologue", *["sequence only"] * 2]
    assert set(table["out_of_fold"]) == {"yes"}
    assert 0.8 < table["identity"][1] < 0.9
    assert table[SECRETED][1] > 0.8
    assert (table[SECRETED][2:] < table[SECRETED][0] - 0.2).all()


def test_sequence_only_mutant_agrees_with_stored_prediction(
    bundled_model, predict_sequences, sequences
):
    catalase = sequences["P04040"]
    table = predict_sequences(catalase, catalase[:400] + "S" + catalase[401:], sequence_only=True)
    assert table["accession"].tolist() == ["P04040", ""]
    assert set(table["evidence"]) == {"sequence only"}
    assert table[bundled_model.classes].diff().abs().max().max() < 0.05


def test_long_short_and_random_sequences_are_predicted(predict_sequences, sequences):
    residues = np.random.default_rng(0).choice(list("ACDEFGHIKLMNPQRSTVWY"), 200)
    table = predict_sequences(sequences["Q8WZ42"] + "A" * 1641, "MKW", "M" + "".join(residues))
    assert set(table["status"]) == {"ok"}
    assert all(table["locations"])
    assert table["homologue"].tolist() == ["Q8WZ42", "", ""]


def test_fragment_of_long_protein_gets_fold_of_its_family(predict_sequences, sequences):
    dystrophin = sequences["P11532"]
    table = predict_sequences(dystrophin[1300:2400], dystrophin[:1250] + dystrophin[-1250:])
    assert (set(table["homologue"]), set(table["out_of_fold"])) == ({"P11532"}, {"yes"})
    assert table["identity"].tolist() == pytest.approx([1, 2500 / len(dystrophin)], abs=0.01)


def test_homology_search_on_stored_vectors_agrees_with_mmseqs(
    bundled_model, similarity_hits, sequences
):
    """The queries are removed from the searched proteome."""
    expected = similarity_hits.sort_values("bits").groupby("query").last()
    expected = expected[(expected["identity"] > 0.35) & (expected["query_coverage"] > 0.6)]
    expected = expected[sequences[expected.index].str.len() < 1000].sample(60, random_state=0)
    is_target = ~sequences.index.isin(expected.index)
    mean_pool = bundled_model.proteome.sequence_features.vectors.codes[:, :320]
    hits = HomologySearch(sequences[is_target].tolist(), mean_pool[is_target]).find_best_hits(
        sequences[expected.index].tolist(), mean_pool[sequences.index.get_indexer(expected.index)]
    )
    agreement_count = sum(
        hit is not None
        and sequences.index[is_target][hit.target_index] == row["target"]
        and abs(hit.identity - row["identity"]) < 0.05
        for hit, row in zip(hits, expected.to_dict("records"), strict=True)
    )
    assert agreement_count >= 48
