import io

import pandas as pd
import pytest


def test_search_shows_attributions_and_suggestions_in_empty_workspace(
    empty_cli, open_page, join_text
):
    page = open_page(empty_cli, "Predict")
    page.button[0].click().run()
    assert r"TOMM20 \(Q15388\): Mitochondrion" in join_text(page.subheader)
    assert len(page.get("plotly_chart")) == 4
    assert "TOMM7" in page.dataframe[0].value["symbol"].tolist()
    page.text_input[0].set_value("PSA").run()
    assert "KLK3" in join_text(page.warning)
    page.text_input[0].set_value("SDHAA").run()
    assert page.button[0].label == "Try SDHA"
    page.text_input[0].set_value("catalas").run().button[0].click().run()
    assert r"CAT \(P04040\)" in join_text(page.subheader)
    assert not empty_cli.home.exists()


def test_selected_organism_applies_to_one_gene_and_stays_visible(empty_cli, open_page, join_text):
    page = open_page(empty_cli, "Predict")
    page.selectbox("organism").set_value("mouse").run()
    page.text_input[0].set_value("Tomm20").run()
    assert r"Tomm20 \(Q9DCC8\): Mitochondrion" in join_text(page.subheader)
    assert "human ortholog TOMM20" in join_text(page.info)
    assert "Curated location:" not in join_text(page.markdown)
    page.text_input[0].set_value("Mup1").run()
    assert "no human ortholog" in join_text(page.warning)
    assert not page.button  # suggestions would be human symbols
    page.text_input[0].set_value("").run()
    assert page.selectbox("organism").value == "mouse"


@pytest.mark.parametrize(
    ("genes", "organism", "taxon"),
    [
        ("Tomm20 Sdha Cs Aco2 Ndufs1 Cox4i1 Mup1", "mouse", 10090),
        ("POR1 TOM20 COX4 ATP1 TIM23 HSP60 GAL4", "yeast", 559292),
    ],
)
def test_list_of_other_organism_is_predicted_through_orthologs(
    empty_cli, open_page, join_text, genes, organism, taxon
):
    page = open_page(empty_cli, "Predict")
    page.text_input[0].set_value(genes).run()
    assert f"identifiers are of {organism}" in join_text(page.info)
    assert f"{organism} genes that have a prediction" in join_text(page.markdown)
    unmatched, table = (frame.value for frame in page.dataframe[:2])
    assert unmatched["query"].tolist() == genes.split()[-1:]
    predicted = table[table["status"] == "ok"]
    assert set(predicted["evidence"]) == {"human ortholog"}
    assert set(predicted["taxon"]) == {taxon}


def test_unsupported_organism_note_names_organism_control(empty_cli, open_page, join_text):
    page = open_page(empty_cli, "Predict")
    page.text_input[0].set_value("RBCS1A PHYB FLC CRY1 PIN1 AT1G01010 TOC159").run()
    assert "Arabidopsis" in join_text(page.info)
    assert "“Organism”" in join_text(page.info)
    assert set(page.dataframe[0].value["status"]) == {"not_found"}


def test_sheet_selector_chooses_worksheet(empty_cli, open_page, join_text):
    sheets = {"Up": ["TOMM20", "SDHA", "CS"], "Down": ["LMNB1", "TP53"]}
    with pd.ExcelWriter(workbook := io.BytesIO()) as writer:
        for name, genes in sheets.items():
            pd.DataFrame({"Gene": genes}).to_excel(writer, sheet_name=name, index=False)
    page = open_page(empty_cli, "Predict")
    page.radio[0].set_value("upload").run()
    page.file_uploader[0].set_value(("genes.xlsx", workbook.getvalue(), "application/zip")).run()
    assert "“Sheet” selects another" in join_text(page.caption)
    assert page.dataframe[0].value["query"].tolist() == sheets["Up"]
    page.selectbox("queries_sheet").set_value("Down").run()
    assert page.dataframe[0].value["query"].tolist() == sheets["Down"]


def test_ambiguous_table_is_resolved_by_id_column_control(empty_cli, open_page, join_text):
    page = open_page(empty_cli, "Predict")
    page.radio[0].set_value("paste").run()
    page.text_area[0].set_value(
        "bait,prey,score\nTP53,MDM2,0.9\nSDHA,SDHB,0.8\nCANX,CALR,0.7"
    ).run()
    assert "“Column of ids”" in join_text(page.error)
    page.text_input("queries_id_column").set_value("prey").run()
    assert not page.error
    assert page.dataframe[0].value["query"].tolist() == ["MDM2", "SDHB", "CALR"]
