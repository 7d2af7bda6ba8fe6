from subloc.core.predictor.model import HUMAN_ORTHOLOG
from subloc.dashboard.display_text import EVIDENCE_DESCRIPTIONS


def test_model_page_lists_scored_evidence_types(empty_cli, open_page):
    page = open_page(empty_cli, "The model")
    scored_evidence = [name for name in EVIDENCE_DESCRIPTIONS if name != HUMAN_ORTHOLOG]
    assert page.dataframe[0].value["evidence"].tolist() == scored_evidence
    assert len(page.get("plotly_chart")) == 2
