import pytest


@pytest.mark.parametrize("title", ["Predict", "The paper's model"])
def test_hosted_page_rejects_request_over_query_limit(
    study_cli, open_page, join_text, monkeypatch, title
):
    page = open_page(study_cli, title)
    monkeypatch.delenv("SUBLOC_LOCAL")
    page.text_input[0].set_value("TP53 " * 25_001).run()
    assert r"limit of 25\,000" in join_text(page.error)
