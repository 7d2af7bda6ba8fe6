import pandas as pd
import pytest

from subloc.core.predictor import model as model_module
from subloc.core.queries.reader import QueryReader


@pytest.fixture
def predict_table(bundled_model):
    def predict_source(source, organism=None, **options):
        queries = QueryReader(bundled_model, organism).read_object(source).queries
        return pd.concat(bundled_model.predict_batches(queries, **options))

    return predict_source


def test_batch_size_does_not_change_rows(predict_table, monkeypatch):
    queries = ["TP53", "ALB", "NOTAGENE", "NOTAGENE2", "TP53"]
    expected = predict_table(queries)
    monkeypatch.setattr(model_module, "BATCH_ROWS", 2)
    pd.testing.assert_frame_equal(predict_table(queries), expected)


def test_header_selects_among_proteins_with_equal_sequence(predict_table, human):
    sequences = human.proteins["sequence"]
    sequence = sequences[sequences.duplicated()].iloc[0]
    first, second = sequences.index[sequences == sequence][:2]
    table = predict_table(f">x\n{sequence}\n>sp|{second}|X\n{sequence}\n")
    assert table["accession"].tolist() == [first, second]
    assert "The same sequence as" in table["note"][0]


@pytest.mark.parametrize("sequence_only", [False, True])
def test_ortholog_row_has_own_identity_and_human_probabilities(
    bundled_model, predict_table, sequence_only
):
    mouse = predict_table(["Cat"], "mouse", sequence_only=sequence_only).iloc[0]
    human = predict_table(["CAT"], sequence_only=sequence_only).iloc[0]
    columns = ["accession", "symbol", "taxon", "homologue", "evidence"]
    assert mouse[columns].tolist() == ["P24270", "Cat", 10090, "P04040", "human ortholog"]
    assert human[["taxon", "homologue"]].tolist() == [9606, ""]
    for name in ("curated", "motifs"):
        assert mouse[name] == () != human[name]
    predicted_columns = ["locations", *bundled_model.classes]
    assert mouse[predicted_columns].tolist() == human[predicted_columns].tolist()


def test_ortholog_row_without_reviewed_protein_has_empty_accession(predict_table):
    row = predict_table(["tomm20a"], "zebrafish").iloc[0]
    columns = ["status", "accession", "taxon", "homologue", "evidence"]
    assert row[columns].tolist() == ["ok", "", 7955, "Q15388", "human ortholog"]


def test_ortholog_unresolved_and_new_rows_keep_their_order(predict_table):
    table = predict_table(["MKWVTFISLLFLFSSAYSRGVFRRDAHKSEV", "Notagene", "Trp53"], "mouse")
    assert table["evidence"].tolist() == ["sequence only", "", "human ortholog"]
    assert table["Nucleus"].isna().tolist() == [False, True, False]
    assert table["taxon"].fillna(0).tolist() == [0, 0, 10090]
