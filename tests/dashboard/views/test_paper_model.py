import io

import pandas as pd


def test_paper_model_predictions_match_cli(study_cli, open_page):
    page = open_page(study_cli, "The paper's model")
    page.text_input[0].set_value("TP53, nope, P04040").run()
    expected = pd.read_csv(
        io.StringIO(study_cli("predict", "TP53", "nope", "P04040", "--model", "paper").stdout),
        sep="\t",
    )
    displayed = page.dataframe[0].value
    assert displayed["status"].tolist() == expected["status"].tolist() == ["ok", "not_found", "ok"]
    pd.testing.assert_frame_equal(
        displayed.iloc[:, -5:], expected.iloc[:, -5:], check_dtype=False, atol=1e-4
    )


def test_paper_model_predicts_selected_organism_through_orthologs(study_cli, open_page, join_text):
    page = open_page(study_cli, "The paper's model")
    page.selectbox("organism").set_value("mouse")
    page.text_input[0].set_value("Mup1 Tomm20").run()
    assert r"Tomm20 \(Q9DCC8\)" in join_text(page.subheader)
    assert "human ortholog TOMM20" in join_text(page.info)
    assert "Curated location:" not in join_text(page.markdown)
    assert "Give its sequence on the Predict page" in join_text(page.warning)
