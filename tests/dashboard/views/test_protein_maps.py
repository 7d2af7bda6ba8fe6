import json

from subloc.dashboard.figures.feature_panels import FADED_COLOR


def test_map_marks_found_genes_and_reports_missing_ones(study_cli, open_page, join_text):
    page = open_page(study_cli, "Protein maps")
    page.text_input[0].set_value("tomm20, TP53 **x**").run()
    assert page.get("plotly_chart")[0].proto.spec.count('"text":"TOMM20"') == 1
    page.radio[0].set_value("all")
    page.main.selectbox[0].set_value("Peroxisome").run()
    figure = json.loads(page.get("plotly_chart")[0].proto.spec)
    annotated_axes = [
        annotation["xref"]
        for annotation in figure["layout"]["annotations"]
        if annotation["text"] == "TOMM20"
    ]
    assert sorted(annotated_axes) == ["x", "x2", "x3", "x4"]
    highlighted = [
        trace["name"] for trace in figure["data"] if trace["marker"]["color"] != FADED_COLOR
    ]
    assert highlighted == ["Peroxisome"] * 4
    assert "not among this run's proteins" in join_text(page.info)
    assert r"\*\*x\*\*" in join_text(page.warning)
