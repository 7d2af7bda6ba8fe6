"""The "The paper's model" page: the stored forest's prediction for any protein of the dataset."""

import re

import pandas as pd
import streamlit as st

from subloc.core.queries.reader import QueryReader
from subloc.dashboard.components.query_input import (
    get_or_compute,
    load_text_input,
    publish_protein_param,
    read_queries,
    show_organism_selector,
)
from subloc.dashboard.components.query_params import bind_private_text
from subloc.dashboard.components.run_context import RunContext
from subloc.dashboard.components.widgets import show_figure, show_table
from subloc.dashboard.figures.style import plot_class_bars
from subloc.dashboard.text_formatting import escape_markdown
from subloc.storage.paper_model import LEADING_COLUMNS, StoredPaperModel

PAGE_TITLE = "The paper's model"
GLOSSARY_TERMS = ("Classifiers", "Curated location", "Family", "Feature")
SEQUENCE_REMEDY = re.compile(r"Give (its|the) sequence")
"""Matches a remedy that needs another page, since this model reads no sequence."""


def render_page(context: RunContext) -> None:
    st.markdown(
        "What does the paper's own model say? Type a gene symbol or an accession, or several."
    )
    models = context.reader.get_models()
    if models.empty:
        context.show_missing_result(
            "the paper's model (the forest on combined features under `strict`)"
        )
        return
    paper_model = StoredPaperModel(context.reader)
    with st.container(horizontal=True):
        text = st.text_input(
            "Gene or accession", placeholder="TOMM20", **bind_private_text("protein")
        )
        organism = show_organism_selector(paper_model.identifiers)
    publish_protein_param(text, paper_model.identifiers)
    if upload := load_text_input(text):
        reader = QueryReader(paper_model, organism)
        queries = tuple(read_queries(reader, upload, "paper", PAGE_TITLE).queries)
        table = get_or_compute(
            "paper", (paper_model.name, queries), lambda: next(paper_model.predict_batches(queries))
        )
        matched = table[table["status"] == "ok"].drop_duplicates(["accession", "symbol"])
        for unmatched in table[table["status"] != "ok"].head(5).itertuples():
            note = SEQUENCE_REMEDY.sub(r"\g<0> on the Predict page", unmatched.note)
            st.warning(f"{escape_markdown(unmatched.query)}: {escape_markdown(note)}")
        if len(matched) > 1:
            selected_query = st.selectbox("Show", matched["query"])
            matched = matched[matched["query"] == selected_query]
        if len(matched):
            is_ortholog = bool(queries[matched.index[0]].ortholog)
            _show_prediction(matched.iloc[0], context, is_ortholog=is_ortholog)
        show_table(table, "predictions")
    model_row = models.iloc[0]
    st.caption(
        f"This is the paper's model: a random forest on the top {model_row['n_features']} combined "
        f"features, trained on {model_row['proteins']:,} proteins under `strict`, whichever "
        "protocol is chosen at the side. It gives one location, though many proteins have several. "
        "A probability is a share of the trees' votes, and is not calibrated."
    )


def _show_prediction(prediction: pd.Series, context: RunContext, *, is_ortholog: bool) -> None:
    probabilities = (
        prediction.iloc[len(LEADING_COLUMNS) :].astype(float).sort_values(ascending=False)
    )
    symbol, accession = prediction[["symbol", "accession"]]
    name = f"{symbol} ({accession})" if symbol and accession else symbol or accession
    location = escape_markdown(prediction["locations"][0])
    st.subheader(f"{escape_markdown(name)}: {location}, {probabilities.iloc[0]:.0%}", anchor=False)
    curated = ", ".join(prediction["curated"]) or "none"
    summary = "" if is_ortholog else f"Curated location: **{escape_markdown(curated)}**."
    if held_out := prediction["held_out"]:
        summary += f" Predicted while its family was held out: **{escape_markdown(held_out)}**."
    if summary:
        st.markdown(summary)
    if prediction["note"]:
        st.info(escape_markdown(prediction["note"]))
    show_figure(
        plot_class_bars(probabilities, context.class_colors, "Probability", ".0%"),
        f"{accession or symbol}-paper-model",
    )
