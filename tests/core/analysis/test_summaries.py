import numpy as np

from subloc.core.analysis.summaries import summarize_scores
from subloc.core.datasets.organisms import HUMAN
from subloc.core.predictor.inputs import EVIDENCE_KINDS


def test_bundled_model_is_calibrated_for_every_kind_of_evidence(bundled_model):
    scores = summarize_scores(bundled_model)
    assert scores["evidence"].tolist() == list(EVIDENCE_KINDS)
    assert (scores["calibration_error"] < 0.03).all()


def test_proteins_counts_aliases_once_and_omits_unresolved_queries(predict_list):
    predictions = predict_list(["TP53", "P04637", "NOTAGENE", "ALB"])
    assert predictions.proteins.index.tolist() == ["P04637", "P02768"]


def test_proteins_counts_paralogs_with_one_ortholog_separately(predict_list):
    proteins = predict_list(["Ins1", "Ins2"], "mouse").proteins
    assert proteins["homologue"].tolist() == ["P01308", "P01308"]


def test_list_warnings_reports_majority_of_distant_sequences(predict_list):
    sequence = "M" + "".join(np.random.default_rng(0).choice(list("ACDEFGHIKLMNPQRSTVWY"), 60))
    [warning] = predict_list([sequence]).list_warnings(HUMAN)
    assert warning.startswith("1 of 1 sequences look far from human")
    assert predict_list([sequence, "TP53"]).list_warnings(HUMAN) == []
