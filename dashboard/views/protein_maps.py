"""The "Protein maps" page: t-SNE embeddings of the feature sets."""

import pandas as pd
import streamlit as st

from subloc.dashboard.components.query_input import is_exact_match
from subloc.dashboard.components.query_params import (
    bind_choice,
    bind_private_text,
    bind_toggle,
    publish_param,
    show_link_limitation,
)
from subloc.dashboard.components.run_context import RunContext
from subloc.dashboard.components.widgets import ALL_FEATURES, select_feature_set, show_figure
from subloc.dashboard.figures.feature_panels import plot_tsne_maps
from subloc.dashboard.text_formatting import escape_markdown
from subloc.storage.paper_model import StoredPaperModel

GLOSSARY_TERMS = ("t-SNE", "Feature", "Curated location", "GO and KEGG terms", "Partners")
MAX_MARKED_GENES = 20
MAX_DEFAULT_SVG_POINTS = 3500


def render_page(context: RunContext) -> None:
    st.markdown(
        "Do proteins of one location have similar features? Each dot is a protein, placed near "
        "those that resemble it (by t-SNE), and coloured afterwards by its curated location. "
        "Where a colour gathers, the features reflect that location. Hover for names."
    )
    context.show_protocol_note()
    points = context.reader.get_maps(context.protocol)
    if points.empty:
        context.show_missing_result("the maps")
        return
    features = select_feature_set(set(points["features"]), default="combined", include_all=True)
    if features != ALL_FEATURES:
        points = points[points["features"] == features]
    left, right = st.columns(2, gap="large")
    search_text = left.text_input(
        "Find a gene", placeholder="TOMM20, P04040", max_chars=400, **bind_private_text("genes")
    )
    classes = sorted(points["class"].unique())
    highlighted_class = right.selectbox(
        "Single out a location",
        index=None,
        placeholder="None",
        **bind_choice("location", classes, None),
    )
    queries = search_text.replace(",", " ").split()
    if len(queries) > MAX_MARKED_GENES:
        st.warning(f"Only the first {MAX_MARKED_GENES} genes are marked.")
    marked_accessions = (
        _resolve_genes(context, queries[:MAX_MARKED_GENES], points) if queries else []
    )
    use_svg = len(points) <= MAX_DEFAULT_SVG_POINTS or st.toggle(
        "Draw the dots as vectors",
        help="Slower, but sharp at any size in an exported SVG.",
        **bind_toggle("vectors"),
    )
    show_figure(
        plot_tsne_maps(
            points,
            context.class_colors,
            marked_accessions=marked_accessions,
            highlighted_class=highlighted_class,
            use_svg=use_svg,
        ),
        context.build_file_name(f"tsne-{features}"),
    )
    st.caption("Proteins with no terms, or with no partners, form a round island of mixed colours.")
    context.show_table(points, f"tsne-{features}", collapsed=True)


def _resolve_genes(context: RunContext, queries: list[str], points: pd.DataFrame) -> list[str]:
    """Return the accession of each query, and display its class or why it is not on the map.

    The known identifiers are written to the URL.
    """
    classes = dict(zip(points["accession"], points["class"], strict=True))
    matches = StoredPaperModel(context.reader).identifiers.resolve(queries)
    for query, match in zip(queries, matches, strict=True):
        if match.status != "ok":
            st.warning(f"{escape_markdown(query)}: {escape_markdown(match.note)}")
        elif match.accession not in classes:
            st.info(
                f"{escape_markdown(query)} ({escape_markdown(match.accession)}) is not among this "
                "run's proteins: it may have several locations or none, or be left out by a filter "
                "or the class cap. The Predict page covers it."
            )
        else:
            message = f"{query} ({match.accession}): {classes[match.accession]}. {match.note}"
            st.caption(escape_markdown(message))
    known_ids = [
        query for query, match in zip(queries, matches, strict=True) if is_exact_match(query, match)
    ]
    publish_param("genes", ", ".join(known_ids))
    if len(known_ids) < len(queries):
        show_link_limitation("A link keeps only the known genes and accessions of “Find a gene”.")
    return [match.accession for match in matches]
