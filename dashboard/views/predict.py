"""The "Predict" page: predictions for one protein or a list."""

from collections.abc import Iterable

import streamlit as st

from subloc.core.datasets.organisms import HUMAN
from subloc.core.formats.input_file import InputFile
from subloc.core.predictor.model import Model
from subloc.core.queries.reader import QueryReader
from subloc.dashboard.components.list_panel import show_list_panel, show_prediction_downloads
from subloc.dashboard.components.protein_panel import show_protein_panel
from subloc.dashboard.components.query_input import (
    load_text_input,
    load_uploaded_file,
    predict_queries,
    publish_protein_param,
    read_queries,
    show_organism_selector,
    show_table_options,
)
from subloc.dashboard.components.query_params import (
    bind_choice,
    bind_private_text,
    bind_toggle,
    show_link_limitation,
)
from subloc.dashboard.derived_tables import suggest_symbols
from subloc.dashboard.hosting import get_request_limits
from subloc.dashboard.text_formatting import escape_markdown

PAGE_TITLE = "Predict"
GLOSSARY_TERMS = (
    "Class",
    "Curated location",
    "GO and KEGG terms",
    "Partners",
    "Family",
    "Homologue",
    "ESM-2",
)
ORTHOLOG_HELP = (
    "Genes of mouse, rat, zebrafish, fly, worm, cow and yeast are predicted through their human "
    "orthologs. "
)
EXAMPLE_GENES = ("TOMM20", "TP53", "CANX")
SEARCH_MODE, PASTE_MODE, UPLOAD_MODE = "search", "paste", "upload"
MODE_LABELS = {
    SEARCH_MODE: "Search",
    PASTE_MODE: "Paste a list or FASTA",
    UPLOAD_MODE: "Upload a file",
}


def render_page(model: Model) -> None:
    st.markdown("Where in the cell does a protein live, how sure is that, and why?")
    input_mode = st.radio(
        "Input",
        horizontal=True,
        label_visibility="collapsed",
        **bind_choice("input", MODE_LABELS, SEARCH_MODE, MODE_LABELS.__getitem__),
    )
    upload = _show_input_widget(model, input_mode)
    if upload and input_mode != SEARCH_MODE:
        show_link_limitation(
            "A link will not show this result: what you paste or upload never enters the address."
        )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        reader = QueryReader(model, show_organism_selector(model.identifiers))
        reader = show_table_options(reader, upload, "queries") if upload else reader
        sequence_only = st.toggle(
            "Use the sequence only",
            help="No interaction partners, annotations or homologue's.",
            **bind_toggle("sequence_only"),
        )
    if upload is None:
        if input_mode == SEARCH_MODE:
            _show_gene_buttons(filter(model.identifiers.is_known, EXAMPLE_GENES))
        dataset_name, limits = escape_markdown(model.metadata.dataset), get_request_limits()
        st.caption(
            f"Any of the {len(model.proteins):,} {dataset_name} proteins is "
            "found by its gene symbol or its UniProt, Entrez, RefSeq or Ensembl id. "
            f"{ORTHOLOG_HELP if model.identifiers.organism == HUMAN else ''}Any other protein, "
            "mutant or construct is predicted from its sequence. A request may hold "
            f"{limits.queries:,} queries, {limits.new_sequences:,} new sequences and "
            f"{limits.file_bytes // 10**6} MB. What you enter is not stored."
        )
        return
    request = read_queries(reader, upload, "predictions", PAGE_TITLE)
    predictions = predict_queries(model, request, sequence_only, "predictions")
    for warning in predictions.list_warnings(model.identifiers.organism):
        st.warning(escape_markdown(warning))
    if len(request.queries) > 1:
        show_list_panel(model, reader, predictions, sequence_only)
    elif (query := request.queries[0]).status == "ok":
        show_protein_panel(model, query, predictions.table.iloc[0], sequence_only)
        show_prediction_downloads(model, predictions)
    else:
        st.warning(f"{escape_markdown(query.query[:80])}: {escape_markdown(query.note)}")
        is_model_organism = request.organism == model.identifiers.organism
        if input_mode == SEARCH_MODE and query.status == "not_found" and is_model_organism:
            _show_gene_buttons(suggest_symbols(model, query.query))


def _show_gene_buttons(genes: Iterable[str]) -> None:
    with st.container(horizontal=True):
        for gene in genes:
            st.button(
                f"Try {escape_markdown(gene)}",
                on_click=st.session_state.update,
                args=[{"protein": gene}],
            )


def _show_input_widget(model: Model, input_mode: str) -> InputFile | None:
    if input_mode == UPLOAD_MODE:
        file = st.file_uploader("A list, a FASTA file, or a CSV, TSV, Excel or Parquet table")
        return load_uploaded_file(file)
    if input_mode == PASTE_MODE:
        text = st.text_area(
            "Ids, a table or FASTA",
            height=160,
            placeholder="TOMM20\nLMNB1\nCANX",
            key="list",
            persist_state="session",
        )
        st.button("Predict", type="primary")
    else:
        text = st.text_input(
            "Gene, accession or sequence", placeholder="TOMM20", **bind_private_text("protein")
        )
        publish_protein_param(text, model.identifiers)
    return load_text_input(text)
