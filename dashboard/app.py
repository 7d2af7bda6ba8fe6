"""The dashboard's entry point: the page registry, navigation and error reporting."""

from types import ModuleType
from typing import NamedTuple

import streamlit as st

from subloc.core.errors import SublocError
from subloc.dashboard.components.query_params import show_link_limitation, track_view
from subloc.dashboard.components.run_context import (
    get_run_progress,
    rerun_on_progress,
    show_run_status,
)
from subloc.dashboard.components.sidebar import select_model, select_run
from subloc.dashboard.components.widgets import show_glossary
from subloc.dashboard.hosting import is_local
from subloc.dashboard.text_formatting import format_message
from subloc.dashboard.views import (
    atlas,
    audit,
    baselines,
    classifiers,
    compare_runs,
    data_import,
    feature_counts,
    model,
    overview,
    paper_model,
    predict,
    protein_maps,
    ranked_features,
)
from subloc.storage.database import commit_inbox
from subloc.storage.runs import list_runs
from subloc.storage.workspace import Workspace


class Page(NamedTuple):
    path: str
    icon: str
    view: ModuleType
    """The module in `views` that defines `render_page` and `GLOSSARY_TERMS`."""


PREDICTOR_PAGES = {
    "Predict": Page("predict", "search", predict),
    "Atlas": Page("atlas", "travel_explore", atlas),
    "The model": Page("model", "verified", model),
}
STUDY_PAGES = {
    "Overview": Page("overview", "home", overview),
    "Protein maps": Page("maps", "scatter_plot", protein_maps),
    "Feature counts": Page("curves", "show_chart", feature_counts),
    "Classifiers": Page("classifiers", "grid_on", classifiers),
    "Ranked features": Page("features", "format_list_numbered", ranked_features),
    "Baselines": Page("baselines", "compare_arrows", baselines),
    "Leakage audit": Page("audit", "water_drop", audit),
    "Compare runs": Page("compare", "difference", compare_runs),
    "The paper's model": Page("paper-model", "forest", paper_model),
}
LOCAL_PAGES = {"Your data": Page("data", "upload", data_import)}


def main() -> None:
    st.set_page_config(page_title="subloc", page_icon="🧫", layout="wide")
    sections: dict[str, dict[str, Page]] = {"Predictor": PREDICTOR_PAGES, "Study": STUDY_PAGES}
    sections |= {"Import": LOCAL_PAGES} if is_local() else {}
    # The page callables are no-ops: rendering outside them keeps the sidebar's state across pages.
    page = st.navigation(
        {
            section: [
                st.Page(lambda: None, title=title, icon=f":material/{icon}:", url_path=path)
                for title, (path, icon, _) in pages.items()
            ]
            for section, pages in sections.items()
        },
        expanded=True,
    )
    st.title(page.title, anchor=False)
    show_page(Workspace.from_environment(), page.title)


def show_page(workspace: Workspace, title: str) -> None:
    """Render the page named `title`, and display any SublocError that it raises."""
    show_glossary((PREDICTOR_PAGES | STUDY_PAGES | LOCAL_PAGES)[title].view.GLOSSARY_TERMS)
    with track_view(title):
        try:
            if title in PREDICTOR_PAGES:
                show_predictor_page(workspace, title)
            elif title in LOCAL_PAGES:
                show_link_limitation("A link opens this page without your uploads and selections.")
                LOCAL_PAGES[title].view.render_page(workspace)
            else:
                show_study_page(workspace, title)
        except SublocError as error:
            st.error(format_message(str(error), title))


def show_predictor_page(workspace: Workspace, title: str) -> None:
    view = PREDICTOR_PAGES[title].view
    # A training's link in Prefect opens the `model` view, before the model is written.
    if selected_model := select_model(workspace, check_training=view is model):
        view.render_page(selected_model)


def show_study_page(workspace: Workspace, title: str) -> None:
    if not commit_inbox(workspace, timeout=1):
        st.warning("Newer results are waiting for another program to close the database.")
    runs = list_runs(workspace).query("flow != 'train'")
    if runs.empty and not is_local():
        st.info("No study was shared with this dashboard.")
        return
    if runs.empty:
        st.info(
            "This workspace has no study yet. Start one with `subloc run`, or from the Prefect "
            "UI; its results appear here as they finish."
        )
        rerun_on_progress(workspace, None, get_run_progress(workspace, None))
        return
    context = select_run(workspace, runs)
    show_run_status(context)
    STUDY_PAGES[title].view.render_page(context)


if __name__ == "__main__":
    main()
