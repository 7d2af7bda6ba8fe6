import pytest

from subloc.core.settings import Settings
from subloc.dashboard import app
from subloc.dashboard.text_formatting import escape_markdown
from subloc.flows.execution.run import DASHBOARD_PAGES
from subloc.storage.model_format import decode_model, encode_model
from subloc.storage.models import find_model, write_model
from subloc.storage.recorder import Recorder
from subloc.storage.workspace import Workspace


@pytest.mark.parametrize("title", sorted(set(app.STUDY_PAGES) - {"Compare runs"}))
def test_study_page_renders_figures_and_downloads_under_both_protocols(
    study_cli, open_page, expand_tables, join_text, title
):
    page = open_page(study_cli, title)
    if title == "The paper's model":
        page.text_input[0].set_value("TOMM20")
    for protocol in ("strict", "paper"):
        expand_tables(page.sidebar.radio[0].set_value(protocol).run())
        assert not page.exception
        assert page.get("plotly_chart")
        assert len(page.get("download_button")) == len(page.dataframe) > 0
        depends_on_protocol = title not in ("The paper's model", "Leakage audit")
        assert ("Optimistic" in join_text(page.warning)) == (
            protocol == "paper" and depends_on_protocol
        )


@pytest.mark.parametrize("title", app.STUDY_PAGES)
def test_study_page_reports_empty_running_and_incomplete_workspace(
    empty_cli, open_page, join_text, title
):
    assert "no study yet" in join_text(open_page(empty_cli, title).info)
    with Recorder(Workspace(empty_cli.home), "study", "human", Settings(), ""):
        assert "still going" in join_text(open_page(empty_cli, title).info)
    assert "did not produce" in join_text(open_page(empty_cli, title).info)


def test_predictor_pages_escape_markup_sql_and_formulas_in_names(empty_cli, open_page, join_text):
    untrusted_name = "=[a](b) <i>'); DROP TABLE runs; --"
    parts = encode_model(find_model("bundled"))
    for name in ("proteins", "classes", "scores"):
        parts[name] = parts[name].replace("Mitochondrion", untrusted_name, regex=True)
    parts["about"] = parts["about"].assign(dataset=untrusted_name, labels=untrusted_name)
    write_model(
        Workspace(empty_cli.home).models / "default.subloc", decode_model(parts, "default", "cpu")
    )
    for title in app.PREDICTOR_PAGES:
        page = open_page(empty_cli, title)
        if title == "Predict":
            page.text_input[0].set_value("TOMM20, SDHA, CS, <i>[a](b)").run()
            assert escape_markdown(untrusted_name) in join_text(page.subheader)
        displayed = join_text(
            [*page.markdown, *page.caption, *page.subheader, *page.info, *page.warning]
        )
        figure_specs = " ".join(chart.proto.spec for chart in page.get("plotly_chart"))
        assert not page.exception
        assert "[a](b)" not in displayed
        assert "DROP TABLE" in figure_specs
        assert "<i" not in figure_specs.lower()
        assert "003ci" not in figure_specs.lower()  # "<i" with a JSON escape
    assert f"\t'{untrusted_name}\t" in empty_cli("predict", "TOMM20").stdout


def test_prefect_link_paths_are_registered_pages():
    pages = app.PREDICTOR_PAGES | app.STUDY_PAGES
    assert {*DASHBOARD_PAGES.values(), "overview", "model"} <= {
        page.path for page in pages.values()
    }
