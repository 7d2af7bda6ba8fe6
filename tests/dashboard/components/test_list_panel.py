import io

import pandas as pd
import pytest

from subloc.dashboard.components import list_panel


def test_list_shows_enrichment_and_unmatched_ids(empty_cli, open_page, join_text):
    page = open_page(empty_cli, "Predict")
    page.radio[0].set_value("paste").run()
    page.text_area[0].set_value("TOMM20\nSDHA\nCS\nACO2\n**x**").run()
    assert not page.exception
    assert r"Enriched\: Mitochondrion" in join_text(page.markdown)
    assert page.dataframe[0].value["query"].tolist() == ["**x**"]


@pytest.mark.parametrize(
    ("background", "expected_error"),
    [
        (b"nope1\nnope2\n", "no identifier of the background matched"),
        (b"bait,prey,score\nTP53,MDM2,1\nSDHA,SDHB,2\nCANX,CALR,3\n", "“Column of ids”"),
    ],
)
def test_unusable_background_is_an_error_and_keeps_predictions(
    empty_cli, open_page, join_text, background, expected_error
):
    page = open_page(empty_cli, "Predict")
    page.text_input[0].set_value("TOMM20 SDHA CS").run()
    page.file_uploader[0].set_value(("background.csv", background, "text/csv")).run()
    assert expected_error in join_text(page.error)
    assert page.text_input("background_id_column").label == "Column of ids"
    assert "enriched" not in join_text(page.markdown).lower()
    assert len(page.dataframe[0].value) == 3


def test_predictions_are_appended_to_table_without_header(empty_cli, open_page, monkeypatch):
    downloads = {}
    monkeypatch.setattr(
        list_panel,
        "show_download_button",
        lambda label, build_content, file_name: downloads.update({label: build_content}),
    )
    page = open_page(empty_cli, "Predict")
    page.radio[0].set_value("paste").run()
    page.text_area[0].set_value("TOMM20\t1.5\nSDHA\t2.5\nCS\t0.5").run()
    table = pd.read_excel(io.BytesIO(downloads["Added to my table"]()), engine="openpyxl")
    assert table["column 2"].tolist() == [1.5, 2.5, 0.5]
    assert table["symbol"].tolist() == table["column 1"].tolist() == ["TOMM20", "SDHA", "CS"]
