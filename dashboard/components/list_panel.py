"""The panel that displays a list's predictions: enrichment, table, downloads and one protein."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from subloc.core.analysis.enrichment import (
    SIGNIFICANCE_LEVEL,
    Enrichment,
    compute_list_enrichment,
)
from subloc.core.analysis.layouts import DEEPLOC_NAMES, TableAppender, convert_to_deeploc
from subloc.core.analysis.summaries import PredictedList, format_status_counts
from subloc.core.errors import InputError
from subloc.core.predictor.model import Model
from subloc.core.queries.reader import QueryReader
from subloc.dashboard.components.protein_panel import show_protein_panel
from subloc.dashboard.components.query_input import (
    get_or_compute,
    load_uploaded_file,
    predict_queries,
    read_queries,
    show_table_options,
)
from subloc.dashboard.components.widgets import (
    show_cell_diagram,
    show_collapsed_table,
    show_dataframe,
    show_download_button,
    show_figure,
)
from subloc.dashboard.figures.prediction import plot_enrichment_bars
from subloc.dashboard.text_formatting import escape_markdown, format_message
from subloc.storage.exports.report import render_report
from subloc.storage.exports.tables import Format, serialize_table

PAGE_TITLE = "Predict"
MAX_PROTEIN_OPTIONS = 2000


def show_list_panel(
    model: Model, reader: QueryReader, predictions: PredictedList, sequence_only: bool
) -> None:
    table = predictions.table
    predicted = table[table["status"] == "ok"]
    status_counts = format_status_counts(table).replace("ok", "predicted").replace("_", " ")
    st.subheader(f"{len(table):,} queries: {status_counts}", anchor=False)
    if unmatched_count := len(table) - len(predicted):
        with st.expander(f"{unmatched_count:,} without a prediction", expanded=predicted.empty):
            show_dataframe(table.drop(index=predicted.index)[["query", "status", "note"]])
    if predicted.empty:
        return
    try:
        background = _predict_background(
            model, reader.create_background_reader(predictions.request), sequence_only
        )
        enrichment = get_or_compute(
            "enrichment_result",
            (predictions, background),
            lambda: compute_list_enrichment(
                model, predictions, background, sequence_only=sequence_only
            ),
        )
    except InputError as error:
        st.error(format_message(str(error), PAGE_TITLE))
        enrichment = None
    if enrichment:
        _show_enrichment(model, predictions, enrichment)
    show_dataframe(table)
    show_prediction_downloads(model, predictions, enrichment)
    st.divider()
    options = predicted.head(MAX_PROTEIN_OPTIONS)
    labels = options["query"].str[:40] + " (row " + (options.index + 1).astype(str) + ")"
    row_index = st.selectbox(
        "One protein in full", labels.index, format_func=labels.__getitem__, width=360
    )
    query = predictions.request.queries[row_index]
    show_protein_panel(model, query, table.iloc[row_index], sequence_only)


def _show_enrichment(model: Model, predictions: PredictedList, enrichment: Enrichment) -> None:
    summary = (
        f"{enrichment.format_summary()} The background is {enrichment.background_description}."
    )
    st.markdown(escape_markdown(summary))
    left, right = st.columns(2, gap="large")
    with left:
        show_cell_diagram(predictions.compute_class_shares(model.classes), "list-cell")
        st.caption("The share of the list's proteins that is predicted in each compartment.")
    with right:
        show_figure(plot_enrichment_bars(enrichment.table, SIGNIFICANCE_LEVEL), "enrichment")
        st.caption(
            f"\\* Corrected p under {SIGNIFICANCE_LEVEL} (Fisher's test, Benjamini-Hochberg)."
        )
    show_collapsed_table(enrichment.table, "enrichment", "The enrichment's numbers")


def show_prediction_downloads(
    model: Model, predictions: PredictedList, enrichment: Enrichment | None = None
) -> None:
    table, sheet = predictions.table, predictions.request.sheet

    def show_table_download(
        label: str, build_table: Callable[[], pd.DataFrame], name: str, file_format: Format
    ) -> None:
        show_download_button(
            label, lambda: serialize_table(build_table(), file_format), f"{name}.{file_format}"
        )

    with st.container(horizontal=True):
        show_table_download("Download as TSV", lambda: table, "predictions", "tsv")
        show_table_download("As CSV", lambda: table, "predictions", "csv")
        show_table_download("As xlsx", lambda: table, "predictions", "xlsx")
        if sheet is not None and (sheet.header or sheet.cells.shape[1] > 1):
            show_table_download(
                "Added to my table",
                lambda: TableAppender(sheet, parse_numbers=True).append(table),
                "table",
                "xlsx",
            )
        if set(DEEPLOC_NAMES) & set(model.classes):
            show_table_download(
                "As DeepLoc 2",
                lambda: convert_to_deeploc(table, model.classes),
                "deeploc",
                "csv",
            )
        if enrichment:
            show_download_button(
                "Report to share",
                lambda: render_report(model, predictions, enrichment),
                "report.html",
            )


def _predict_background(
    model: Model, reader: QueryReader, sequence_only: bool
) -> PredictedList | None:
    # An uploaded background stays visible, since it changes the enrichment.
    with st.expander(
        "Use my own background, such as all the proteins that I detected",
        expanded=st.session_state.get("background_file") is not None,
    ):
        file = st.file_uploader("Background", key="background_file")
        if (upload := load_uploaded_file(file)) is None:
            return None
        with st.container(horizontal=True):
            reader = show_table_options(reader, upload, "background")
        request = read_queries(reader, upload, "background", PAGE_TITLE)
    return predict_queries(model, request, sequence_only, "background")
