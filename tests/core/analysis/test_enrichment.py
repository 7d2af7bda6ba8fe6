import pandas as pd
import pytest
from scipy.stats import false_discovery_control, fisher_exact

from subloc.core.analysis.enrichment import Stratum, compute_list_enrichment, run_fisher_tests
from subloc.core.analysis.summaries import PredictedList
from subloc.core.errors import InputError
from subloc.core.queries.reader import Request
from subloc.core.queries.resolution import ResolvedQuery

MOUSE_GENES = ["Tomm20", "Sdha", "Cs", "Aco2"]
SIGNAL_PEPTIDE = "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEV"


@pytest.fixture
def compute_enrichment(bundled_model):
    def compute_with_bundled_model(tested, background=None):
        return compute_list_enrichment(bundled_model, tested, background, sequence_only=False)

    return compute_with_bundled_model


def test_run_fisher_tests_matches_scipy():
    background = pd.Series([("a",)] * 20 + [("a", "b")] * 10 + [("c",)] * 70)
    tested = pd.concat([background[15:28], pd.Series({100: ("c",)})])
    table = run_fisher_tests([Stratum(tested, background)], ["a", "b", "c"]).sort_values("class")
    counts = [[[13, 1], [17, 70]], [[8, 6], [2, 85]], [[1, 13], [70, 17]]]
    expected = [fisher_exact(cells, alternative="greater").pvalue for cells in counts]
    assert table["p_value"].tolist() == pytest.approx(expected)
    assert table["corrected_p"].tolist() == pytest.approx(false_discovery_control(expected))


def test_run_fisher_tests_accepts_p_values_that_are_all_one():
    tested, background = pd.Series({"x": ("a",)}), pd.Series([("a",)] * 2, ["x", "y"])
    table = run_fisher_tests([Stratum(tested, background)], ["a", "b"])
    assert table["corrected_p"].tolist() == pytest.approx([1, 1])


def test_random_new_sequences_are_not_enriched(bundled_model, compute_enrichment):
    sample = bundled_model.get_atlas(sequence_only=True).sample(1000, random_state=0)
    queries = [ResolvedQuery(name, sequence=f"M{name}") for name in sample.index]
    table = sample.reset_index(drop=True).assign(accession="", status="ok")
    enrichment = compute_enrichment(PredictedList(Request(queries, [], None, None), table))
    assert enrichment.table["proteins"].sum() >= 1000
    assert enrichment.table["corrected_p"].min() > 0.05


@pytest.mark.parametrize(
    ("tested", "background", "message"),
    [
        (["NOTAGENE"], ["TP53"], "no query matched"),
        ([], ["TP53"], "no query matched"),
        (["TP53"], ["NOTAGENE"], "no identifier of the background matched"),
        (["TP53"], [], "no identifier of the background matched"),
        (["TP53", "ALB"], ["ALB"], "every protein of the background is in the list"),
    ],
)
def test_uncomputable_enrichment_raises_input_error(
    compute_enrichment, predict_list, tested, background, message
):
    with pytest.raises(InputError, match=message):
        compute_enrichment(predict_list(tested), predict_list(background))


def test_sequences_with_one_name_are_distinct_proteins(compute_enrichment, predict_list):
    fasta = "".join(
        f">Protein {number}\n{SIGNAL_PEPTIDE}{suffix}\n" for number, suffix in enumerate("AEA")
    )
    tested = predict_list(fasta)
    assert tested.table["query"].tolist() == ["Protein"] * 3
    assert compute_enrichment(tested).table["proteins"].max() == 2


def test_default_background_of_yeast_list_is_yeast_genes(
    bundled_model, compute_enrichment, predict_list
):
    enrichment = compute_enrichment(predict_list(["SDH1", "CIT1", "ACO1", "COX4"], "yeast"))
    assert "yeast genes that have a prediction" in enrichment.background_description
    top_row = enrichment.table.iloc[0]
    human_count = sum("Mitochondrion" in names for names in bundled_model.get_atlas()["locations"])
    assert top_row["class"] == "Mitochondrion"
    assert 100 < top_row["background"] < human_count / 2


@pytest.mark.parametrize(
    ("background", "organism", "message"),
    [
        (["TP53", "ALB"], "human", "mouse genes, and its background has human proteins"),
        (["SDH1", "CDC28"], "yeast", "mouse genes, and its background has yeast genes"),
    ],
)
def test_background_of_other_organism_raises_input_error(
    compute_enrichment, predict_list, background, organism, message
):
    with pytest.raises(InputError, match=message):
        compute_enrichment(predict_list(MOUSE_GENES, "mouse"), predict_list(background, organism))


def test_background_description_counts_added_and_unresolved_proteins(
    compute_enrichment, predict_list
):
    enrichment = compute_enrichment(
        predict_list(["TP53", "CS"]), predict_list(["TP53", "ALB", "CAT", "NOTAGENE"])
    )
    assert enrichment.background_description.startswith("a list of 3 proteins plus 1 of the tested")
    assert "(1 more" in enrichment.background_description
