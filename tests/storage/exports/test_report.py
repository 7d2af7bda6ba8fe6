from subloc.core.analysis.enrichment import compute_list_enrichment
from subloc.core.analysis.summaries import PredictedList
from subloc.core.queries.reader import QueryReader
from subloc.storage.exports.report import render_report


def render_list(model, queries, organism=None):
    request = QueryReader(model, organism).read_object(queries)
    predictions = PredictedList.from_request(model, request, sequence_only=False)
    enrichment = compute_list_enrichment(model, predictions, None, sequence_only=False)
    return render_report(model, predictions, enrichment)


def test_report_has_figure_enrichment_and_methods(bundled_model):
    report = render_list(bundled_model, ["TOMM20", "SDHA", "CS", "ACO2", "Q15388"])
    assert "4 distinct proteins (queries: 5 ok). Enriched: Mitochondrion" in report
    assert '<figure class="cell"><svg' in report
    assert "SDHA P31040" in report
    assert "Benjamini" in report
    assert "ortholog" not in report


def test_report_escapes_queries_and_loads_no_resource(bundled_model):
    report = render_list(bundled_model, ["TOMM20", "<img src=x>"])
    assert "&lt;img src=x&gt;" in report
    assert [text for text in ("<img", "<script", "href", "https:") if text in report] == []


def test_report_names_organism_and_background_of_ortholog_list(bundled_model):
    report = render_list(bundled_model, ["SDH1", "CIT1"], "yeast")
    assert "Each yeast gene was given the prediction of its human ortholog" in report
    assert "yeast genes that have a prediction" in report
