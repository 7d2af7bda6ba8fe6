"""The "Atlas" page: a filterable table of the predictions for the whole proteome."""

import streamlit as st

from subloc.core.predictor.model import Model
from subloc.core.queries.resolution import ResolvedQuery
from subloc.dashboard.components.protein_panel import show_protein_panel
from subloc.dashboard.components.query_params import (
    bind_choice,
    bind_multiselect,
    bind_row_selection,
    bind_slider,
)
from subloc.dashboard.components.widgets import show_figure, show_table
from subloc.dashboard.derived_tables import ATLAS_FILTERS, filter_atlas
from subloc.dashboard.display_text import format_class_name
from subloc.dashboard.figures.style import assign_class_colors, plot_class_bars
from subloc.dashboard.text_formatting import escape_markdown

GLOSSARY_TERMS = ("Class", "Curated location", "GO and KEGG terms", "Partners")


def render_page(model: Model) -> None:
    st.markdown(
        f"Which proteins live where? These are the predictions for all {len(model.proteins):,} "
        f"{escape_markdown(model.metadata.dataset)} proteins. Each comes from a model that "
        "never saw that protein's curated location."
    )
    filter_name = st.radio(
        "Proteins", horizontal=True, **bind_choice("proteins", ATLAS_FILTERS, "All")
    )
    st.caption(ATLAS_FILTERS[filter_name])
    left, right = st.columns(2, gap="large")
    classes = left.multiselect(
        "Places", placeholder="All", **bind_multiselect("places", model.classes, format_class_name)
    )
    min_percent = right.slider(
        "Least probability", format="%d%%", **bind_slider("least", range(10, 101, 5), 80)
    )
    rows = filter_atlas(model, filter_name, classes or model.classes, min_percent / 100)
    st.subheader(f"{rows['accession'].nunique():,} proteins", anchor=False)
    if rows.empty:
        st.info("No protein passes. Lower the least probability, or choose more places.")
        return
    st.caption("Tick a row to see that protein in full.")
    selection = bind_row_selection("protein", rows["accession"].tolist())
    if (selected_index := show_table(rows, "atlas", selection)) is not None:
        accession = rows["accession"].iloc[selected_index]
        query = ResolvedQuery(accession, accession=accession)
        show_protein_panel(model, query, next(model.predict_batches([query])).iloc[0], False)
        return
    show_figure(
        plot_class_bars(
            rows["place"].value_counts(), assign_class_colors(model.classes), "Proteins", ","
        ),
        "atlas",
    )
