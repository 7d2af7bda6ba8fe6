import pytest

from subloc.dashboard.views import protein_maps

PEPTIDE = "MKTAYIAKQR"


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("Predict", PEPTIDE),
        ("Predict", f"TP53;{PEPTIDE}"),
        ("Predict", "TP53, CAT"),
        ("The paper's model", PEPTIDE * 5),
        ("The paper's model", "TP53 CAT"),
    ],
)
def test_sequence_or_list_is_not_written_to_url(study_cli, open_page, join_text, title, text):
    page = open_page(study_cli, title)
    page.text_input[0].set_value("TOMM20").run()
    assert page.query_params["protein"] == "TOMM20"
    assert "A link will not" not in join_text(page.caption)
    page.text_input[0].set_value(text).run().run()
    assert page.text_input[0].value == text
    assert set(page.query_params) <= {"run", "protocol"}
    assert "A link will not" in join_text(page.caption)


def test_pasted_input_is_not_written_to_url(empty_cli, open_page, join_text):
    page = open_page(empty_cli, "Predict", protein="TP53")
    page.radio[0].set_value("paste").run()
    page.text_area[0].set_value("CAT").run()
    assert page.query_params == {"input": "paste"}
    assert "A link will not" in join_text(page.caption)


def test_map_url_has_only_known_genes(study_cli, open_page, join_text, monkeypatch):
    monkeypatch.setattr(protein_maps, "MAX_DEFAULT_SVG_POINTS", 0)
    page = open_page(study_cli, "Protein maps")
    page.toggle[0].set_value(True)
    page.text_input[0].set_value(f"TP53 {PEPTIDE} CAT").run()
    assert page.query_params["genes"] == "TP53, CAT"
    assert "A link keeps only" in join_text(page.caption)
    assert open_page(study_cli, "Protein maps", **page.query_params).toggle[0].value


def test_link_with_option_labels_opens_same_view(study_cli, open_page):
    page = open_page(study_cli, "Classifiers", features="network", classifier="Decision tree")
    assert [radio.value for radio in page.main.radio] == ["network", "tree"]
    places = ["Vacuole (lysosome)", "Nucleus"]
    page = open_page(study_cli, "Atlas", proteins="Disagreeing", places=places, least="55")
    assert page.radio[0].value == "Disagreeing"
    assert page.multiselect[0].value == ["Vacuole", "Nucleus"]
    assert page.slider[0].value == 55
    assert not page.warning


@pytest.mark.parametrize(
    ("title", "name"),
    [("Atlas", "least"), ("Atlas", "places"), ("Atlas", "protein"), ("Overview", "run")],
)
def test_invalid_param_is_reported(study_cli, open_page, join_text, title, name):
    page = open_page(study_cli, title, **{name: "invalid"})
    assert f"`{name}` is not available" in join_text(page.warning)


def test_atlas_keeps_opened_protein_when_filter_changes(empty_cli, open_page, join_text):
    page = open_page(empty_cli, "Atlas", protein="Q15388")
    page.multiselect[0].set_value(["Mitochondrion"]).run()
    assert "TOMM20" in join_text(page.subheader)
    page.multiselect[0].set_value(["Nucleus"]).run()
    assert page.query_params == {"places": "Nucleus"}
    assert len(page.subheader) == 1


def test_explained_location_resets_for_another_protein(empty_cli, open_page):
    page = open_page(empty_cli, "Predict", protein="TOMM20", explain="Nucleolus")
    assert page.selectbox("explain").value == "Nucleolus"
    page.text_input[0].set_value("SDHA").run()
    assert page.query_params == {"protein": "SDHA"}


def test_navigation_wins_over_stale_widget_value(empty_cli, open_page):
    page = open_page(empty_cli, "Predict", protein="TOMM20")
    page.text_input[0].set_value("CAT").run()
    page.query_params = {"protein": "TOMM20"}  # Back, before the client has redrawn "Explain"
    page.selectbox("explain").set_value("Mitochondrion").run()
    assert page.text_input[0].value == "TOMM20"
