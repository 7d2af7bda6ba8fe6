"""Tables, figures, download buttons and selectors that several pages use."""

import re
from collections.abc import Callable, Collection
from typing import Any

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from subloc.core.formats.list_cells import join_list_cells
from subloc.dashboard.components.query_params import bind_choice, bind_expander
from subloc.dashboard.display_text import COLUMN_DESCRIPTIONS, FEATURE_SET_DESCRIPTIONS, GLOSSARY
from subloc.dashboard.text_formatting import escape_markdown, substitute_control_names
from subloc.storage.exports.cell import can_draw_classes, render_cell_svg
from subloc.storage.exports.tables import P_VALUES, format_tsv

ALL_FEATURES = "all"
COLUMN_WIDTHS = {"symbol": 100, "place": 230, "locations": 260, "curated": 260}
"""In pixels. Automatic sizing measures only the first rows."""
WIDE_FIGURE_CSS = """<style>
.st-key-wide {overflow-x: auto}
.st-key-wide > div {min-width: %(pixels)dpx}
@media (max-width: %(pixels)dpx) {
    .st-key-wide::before {content: "Swipe sideways for the rest."; font-size: 14px; opacity: .6}
}
</style>"""


def show_table(
    rows: pd.DataFrame, name: str, selection: dict[str, Any] | None = None
) -> int | None:
    """Display `rows` with a TSV download. See `show_dataframe` for `selection` and the result."""
    selected_index = show_dataframe(rows, selection)
    show_download_button("Download as TSV", lambda: format_tsv(rows), f"{name}.tsv")
    return selected_index


@st.fragment
def show_collapsed_table(
    rows: pd.DataFrame, name: str, label: str = "The numbers", *, file_stem: str = ""
) -> None:
    """Display a table in an expander, rendering it only while the expander is open.

    `name` identifies the table in the URL, and is the default for its download's `file_stem`.
    """
    if (expander := st.expander(label, **bind_expander(f"table-{name}"))).open:
        with expander:
            show_table(rows, file_stem or name)


def show_import_report(report: pd.DataFrame, page_title: str = "") -> None:
    """Display an import report. Notes are captions, because a cell would truncate them."""
    report = report.assign(
        outcome=[substitute_control_names(text, page_title) for text in report["outcome"]]
    )
    is_note = report["rows"].isna()
    show_dataframe(report[~is_note])
    for file_name, note in report.loc[is_note, ["file", "outcome"]].to_numpy():
        st.caption(escape_markdown(f"{file_name}: {note.removeprefix('note: ')}"))
    show_download_button("Download as TSV", lambda: format_tsv(report), "import-report.tsv")


def show_dataframe(rows: pd.DataFrame, selection: dict[str, Any] | None = None) -> int | None:
    """Display `rows` with column help. Return the selected row's position, if any.

    A row can be selected only with `selection`, the result of `bind_row_selection`.
    """
    rows = join_list_cells(rows)
    columns = {
        name: st.column_config.Column(
            help=COLUMN_DESCRIPTIONS.get(name), width=COLUMN_WIDTHS.get(name)
        )
        for name in rows
    }
    for name in rows.select_dtypes("floating"):
        number_format = "%.2e" if name in P_VALUES else "%.3f"
        columns[name] = st.column_config.NumberColumn(
            format=number_format, help=COLUMN_DESCRIPTIONS.get(name)
        )
    options: dict[str, Any] = {"hide_index": True, "column_config": columns, "placeholder": ""}
    if selection is None:
        st.dataframe(rows, **options)
        return None
    event = st.dataframe(
        rows, on_select="rerun", selection_mode="single-row", **options, **selection
    )
    return next(iter(event["selection"]["rows"]), None)


def show_glossary(terms: Collection[str]) -> None:
    with st.popover("Terms on this page", type="tertiary", icon=":material/menu_book:"):
        st.markdown("\n".join(f"- **{term}.** {GLOSSARY[term]}" for term in terms))


def show_download_button(
    label: str, build_content: Callable[[], str | bytes], file_name: str
) -> None:
    """Display a download button that calls `build_content` only when it is clicked."""
    style: dict[str, Any] = {"type": "tertiary", "icon": ":material/download:"}
    st.download_button(label, build_content, file_name, key=file_name, on_click="ignore", **style)


def show_cell_diagram(values: pd.Series, name: str) -> None:
    if can_draw_classes(values.index):
        st.image(svg := render_cell_svg(values), width="stretch")
        show_download_button("This drawing as SVG", lambda: svg, f"{name}.svg")
    else:
        st.caption("There is no drawing of the cell for this model's own classes.")


def show_figure(figure: go.Figure, name: str) -> None:
    """Display `figure`. `name` is the stem of its exported SVG file."""
    export_options = {"format": "svg", "filename": re.sub(r"[^\w.]+", "-", name)}
    # Without a GPU, Plotly's default pixel ratio of 2 doubles a t-SNE map's rendering time.
    config = {"displaylogo": False, "toImageButtonOptions": export_options, "plotGlPixelRatio": 1}
    st.plotly_chart(figure, config=config)


def show_wide_figure(figure: go.Figure, name: str, min_width_pixels: int) -> None:
    """Display a figure that scrolls horizontally below `min_width_pixels`. At most one per page."""
    st.html(WIDE_FIGURE_CSS % {"pixels": min_width_pixels})
    with st.container(key="wide"):
        show_figure(figure, name)


def select_feature_set(
    available: Collection[str], default: str, *, include_all: bool = False
) -> str:
    names = [name for name in FEATURE_SET_DESCRIPTIONS if name in available]
    names += [ALL_FEATURES] if include_all and len(names) > 1 else []
    default = default if default in names else names[0]
    selected = st.radio(
        "Feature set",
        horizontal=True,
        **bind_choice("features", names, default, publish_default=True),
    )
    if selected in FEATURE_SET_DESCRIPTIONS:
        st.caption(f"**{selected}**: {FEATURE_SET_DESCRIPTIONS[selected]}.")
    return selected
