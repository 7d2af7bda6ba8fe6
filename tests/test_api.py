"""`subloc.predict` and `subloc.compute_enrichment`."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

import subloc
from subloc.storage.models import BUNDLED_MODEL

TP53, ALB = "P04637", "P02768"
GENES = ["TOMM20", "SDHA", "CS", "ACO2", "TP53", "ALB"]
SIGNAL_PEPTIDE = "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEV"
INDEXES = {
    "labels": pd.Index(["z", "y", "x"], name="sample"),
    "duplicates": pd.Index([5, 5, 2]),
    "range": pd.RangeIndex(10, 16, 2),
    "multi": pd.MultiIndex.from_tuples([("a", 1), ("a", 1), ("b", 2)], names=["group", None]),
}


@pytest.fixture
def predict(bundled_model):
    return partial(subloc.predict, model=bundled_model)


@pytest.fixture
def compute_enrichment(bundled_model):
    return partial(subloc.compute_enrichment, model=bundled_model)


def test_predict_uses_bundled_model_without_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBLOC_HOME", str(tmp_path / "home"))
    assert subloc.predict("TOMM20")["locations"].tolist() == ["Mitochondrion"]
    assert not (tmp_path / "home").exists()


def test_predict_accepts_path_of_model():
    assert subloc.predict("TP53", model=BUNDLED_MODEL)["accession"].tolist() == [TP53]


@pytest.mark.parametrize(
    ("queries", "expected"),
    [
        pytest.param("TP53", [TP53], id="string"),
        pytest.param("TP53, ALB", [TP53, ALB], id="list on one line"),
        pytest.param("TP53\nALB\n", [TP53, ALB], id="lines"),
        pytest.param(7157, [TP53], id="integer"),
        pytest.param(np.int64(7157), [TP53], id="NumPy integer"),
        pytest.param(("TP53", 213, "TP53"), [TP53, ALB, TP53], id="mixed tuple"),
        pytest.param([np.nan, "TP53", None, pd.NA, ""], ["", TP53, "", "", ""], id="missing"),
        pytest.param(np.array(["TP53", "ALB"]), [TP53, ALB], id="string array"),
        pytest.param(np.array([7157, 213]), [TP53, ALB], id="integer array"),
        pytest.param(np.array([7157, np.nan]), [TP53, ""], id="float array"),
        pytest.param(pd.Series([7157, None], dtype="Int64"), [TP53, ""], id="nullable integers"),
        pytest.param(pd.Series(["TP53", None], dtype="category"), [TP53, ""], id="categories"),
        pytest.param(pd.Index(["TP53", "ALB"]), [TP53, ALB], id="index"),
        pytest.param(pd.DataFrame({"entrez": [7157, np.nan, 213]}), [TP53, "", ALB], id="frame"),
    ],
)
def test_predict_returns_one_row_for_each_query(predict, queries, expected):
    table = predict(queries)
    assert table["accession"].tolist() == expected
    assert (table["status"] == "ok").tolist() == list(map(bool, expected))
    assert table.index.tolist() == list(range(len(expected)))


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
@pytest.mark.parametrize("columns", ["gene", ["gene"], ["ratio", "gene"]], ids=str)
def test_predict_keeps_index_of_series_and_frame(predict, index, columns):
    frame = pd.DataFrame({"ratio": [0.5, 1.5, 2.5], "gene": ["TP53", None, "ALB"]}, index)
    table = predict(frame[columns])
    pd.testing.assert_index_equal(table.index, index)
    assert table["accession"].tolist() == [TP53, "", ALB]


def test_predict_reads_identifiers_from_index(predict):
    table = predict(pd.DataFrame({"ratio": [0.5, 1.5]}, ["TP53", "ALB"]))
    assert table["accession"].to_dict() == {"TP53": TP53, "ALB": ALB}


@pytest.mark.parametrize("queries", [[], pd.Series([], dtype=str), pd.DataFrame({"gene": []})])
def test_predict_of_empty_input_has_usual_columns(bundled_model, predict, queries):
    table, expected = predict(queries), predict("TP53").iloc[:0]
    assert table.columns.tolist() == expected.columns.tolist()
    numeric_columns = ["identity", "taxon", *bundled_model.classes]
    pd.testing.assert_frame_equal(table[numeric_columns], expected[numeric_columns])


@pytest.mark.parametrize("convert_path", [str, lambda path: path], ids=["str", "Path"])
def test_predict_reads_file_and_reports_column(predict, tmp_path, convert_path):
    (path := tmp_path / "genes.csv").write_text("ratio,gene\n0.5,TP53\n1.5,ALB\n")
    table = predict(convert_path(path))
    assert table["accession"].tolist() == [TP53, ALB]
    assert "column 'gene'" in table.attrs["notes"][0]


def test_predict_rejects_missing_file(predict, tmp_path):
    with pytest.raises(subloc.InputError, match=r"missing\.csv"):
        predict(str(tmp_path / "missing.csv"))


def test_predict_applies_sheet_id_column_and_organism(predict, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "genes.xlsx") as writer:
        pd.DataFrame({"gene": ["TP53"]}).to_excel(writer, sheet_name="first", index=False)
        pairs = pd.DataFrame({"bait": ["Sdha"], "prey": ["Alb"]})
        pairs.to_excel(writer, sheet_name="second", index=False)
    table = predict(path, sheet="second", id_column="prey", organism=10090)
    assert table[["query", "taxon", "homologue"]].to_numpy().tolist() == [["Alb", 10090, ALB]]


@pytest.mark.parametrize("has_background", [False, True])
def test_compute_enrichment_matches_fisher_exact(
    bundled_model, predict, compute_enrichment, has_background
):
    tested, population = predict(GENES)["accession"], bundled_model.get_atlas()["locations"]
    if has_background:
        population = population[population.index[::50].union(tested)]
    table = compute_enrichment(GENES, population.index if has_background else None)
    assert f"{len(population):,} proteins" in table.attrs["background"]
    assert sorted(table["class"]) == sorted(bundled_model.classes)
    for row in table.to_dict("records"):
        in_class = np.array([row["class"] in names for names in population])
        in_list = population.index.isin(tested)
        counts = [[(a & b).sum() for b in (in_class, ~in_class)] for a in (in_list, ~in_list)]
        assert (row["proteins"], row["background"]) == (counts[0][0], in_class.sum())
        assert row["p_value"] == pytest.approx(fisher_exact(counts, alternative="greater").pvalue)


@pytest.mark.parametrize(
    "queries",
    [
        pytest.param(pd.Series([*GENES, "Q15388", "NOTAGENE"], [0] * 8), id="human"),
        pytest.param(["SDH1", "CIT1", "ACO1", "COX4", "CDC28", "SEC61", "POR1"], id="yeast"),
        pytest.param(f">P 1\n{SIGNAL_PEPTIDE}A\n>P 2\n{SIGNAL_PEPTIDE}E\n", id="sequences"),
    ],
)
def test_compute_enrichment_of_predicted_rows_equals_that_of_queries(
    predict, compute_enrichment, queries, tmp_path
):
    rows, expected = predict(queries), compute_enrichment(queries)
    pd.testing.assert_frame_equal(compute_enrichment(rows), expected)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    pd.testing.assert_frame_equal(compute_enrichment(pd.read_csv(tmp_path / "rows.csv")), expected)


def test_compute_enrichment_finds_new_sequences_in_background_rows(predict, compute_enrichment):
    sequences = [SIGNAL_PEPTIDE, "MPKKKRKVEDPSRSRSRSRERDRKRPAATKKAGQAKKKK", "MSDEEIAKLQ" * 4]
    rows = predict(sequences)
    pd.testing.assert_frame_equal(
        compute_enrichment(rows[1:2], rows), compute_enrichment(sequences[1:2], sequences)
    )


def test_compute_enrichment_rejects_rows_without_classes_of_model(predict, compute_enrichment):
    with pytest.raises(subloc.InputError, match="no column 'Nucleus'"):
        compute_enrichment(predict(GENES).drop(columns="Nucleus"))


@pytest.mark.parametrize("queries", [[], ["NOTAGENE"]])
def test_compute_enrichment_without_matched_query_raises_input_error(
    predict, compute_enrichment, queries
):
    for source in (queries, predict(queries)):
        with pytest.raises(subloc.InputError, match="no query matched"):
            compute_enrichment(source)
