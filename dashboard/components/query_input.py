"""Reading of user input as queries, and cached prediction, within the request limits."""

import io
import re
import threading
from collections.abc import Callable, Hashable
from dataclasses import replace

import pandas as pd
import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from subloc.core.analysis.summaries import PredictedList
from subloc.core.datasets.identifiers import IdentifierIndex, Match
from subloc.core.datasets.organisms import HUMAN, ORGANISMS
from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.formats.table_reader import list_worksheets
from subloc.core.predictor.model import Model
from subloc.core.queries.organism_detection import list_other_indexes
from subloc.core.queries.reader import QueryReader, Request
from subloc.dashboard.components.query_params import (
    bind_choice,
    publish_param,
    show_link_limitation,
)
from subloc.dashboard.hosting import get_request_limits
from subloc.dashboard.text_formatting import escape_markdown, get_control_names

DETECTION_PLACEHOLDER = "Detect automatically"
SELECTOR_WIDTH = 190
MAX_IDENTIFIER_LENGTH = 60
VERSION_SUFFIX = r"([.-]\d+)?"
ORGANISM_HELP = (
    "A list's organism is detected from all of its ids. A single gene symbol is taken for human, "
    "unless you choose another organism."
)

_compute_lock = threading.Lock()
"""Serializes computations, so that peak memory does not grow with the number of sessions."""


def load_text_input(text: str) -> InputFile | None:
    content = io.BytesIO(text.encode())
    return (
        InputFile.from_stream(content, "Your input", get_request_limits().file_bytes)
        if text.strip()
        else None
    )


def load_uploaded_file(file: UploadedFile | None) -> InputFile | None:
    return InputFile.from_stream(file, file.name, get_request_limits().file_bytes) if file else None


def is_exact_match(text: str, match: Match) -> bool:
    """Return whether `text` is a known identifier and nothing else, and so may enter the URL."""
    pattern = re.escape(match.name) + VERSION_SUFFIX
    return match.alias is not None and bool(re.fullmatch(pattern, text, re.IGNORECASE))


def publish_protein_param(text: str, identifiers: IdentifierIndex) -> None:
    """Write `text` to the URL if it is one known identifier, and else say that it is not linked.

    Its form is not enough: a short peptide looks like a gene symbol.
    """
    if not (text := text.strip()):
        return
    if len(text) <= MAX_IDENTIFIER_LENGTH and (
        is_exact_match(text, identifiers.resolve([text])[0])
        or any(
            is_exact_match(text, index.resolve([text])[0])
            for index in list_other_indexes(identifiers).values()
        )
    ):
        publish_param("protein", text)
    else:
        show_link_limitation(
            "A link will not show this result: the address holds one known gene or accession, "
            "never a sequence or a list."
        )


def show_sheet_selector(upload: InputFile, key: str) -> str | None:
    """Return the worksheet that the user selected, or None to detect it."""
    if not upload.is_workbook or len(names := list_worksheets(upload)) < 2:
        return None
    return st.selectbox(
        "Sheet", names, index=None, placeholder=DETECTION_PLACEHOLDER, key=key, width=SELECTOR_WIDTH
    )


def show_table_options(reader: QueryReader, upload: InputFile, key_prefix: str) -> QueryReader:
    """Return `reader` with the worksheet and the identifier column that the user selected."""
    if not (upload.suffix or b"\n" in upload.content.strip()):
        return reader
    sheet = show_sheet_selector(upload, f"{key_prefix}_sheet")
    id_column = st.text_input(
        "Column of ids",
        placeholder=DETECTION_PLACEHOLDER,
        key=f"{key_prefix}_id_column",
        width=SELECTOR_WIDTH,
    )
    return replace(reader, sheet=sheet, id_column=id_column.strip() or None)


def show_organism_selector(identifiers: IdentifierIndex) -> str | None:
    """Return the organism that the user selected, or None to detect it.

    Only a human model can predict through orthologs, so another has no selector.
    """
    if identifiers.organism != HUMAN:
        return None
    return st.selectbox(
        "Organism",
        index=None,
        placeholder=DETECTION_PLACEHOLDER,
        help=ORGANISM_HELP,
        width=SELECTOR_WIDTH,
        **bind_choice("organism", [organism.name for organism in ORGANISMS], None),
    )


def read_queries(
    reader: QueryReader, upload: InputFile, state_key: str, page_title: str
) -> Request:
    """Return the request in `upload`, cached in the session, and display how it was read."""
    reader = replace(reader, max_queries=get_request_limits().queries)
    request = get_or_compute(
        f"{state_key}_request",
        (reader, upload),
        lambda: reader.read_file(upload).rename_parameters(get_control_names(page_title)),
    )
    if request.notes:
        is_other_organism = request.organism != reader.catalog.identifiers.organism
        show_note = st.info if is_other_organism and len(request.queries) > 1 else st.caption
        show_note(escape_markdown(" ".join(request.notes)))
    return request


def get_or_compute[Value](
    state_key: str, key: Hashable, compute_value: Callable[[], Value]
) -> Value:
    """Return the value cached in the session under `state_key`, recomputing it if `key` changed."""
    state_key = f"cached_{state_key}"  # widgets' keys share the namespace
    if state_key not in st.session_state or st.session_state[state_key][0] != key:
        with _compute_lock:
            st.session_state[state_key] = key, compute_value()
    return st.session_state[state_key][1]


def predict_queries(
    model: Model, request: Request, sequence_only: bool, state_key: str
) -> PredictedList:
    """Return the predictions for `request`, cached in the session under `state_key`."""
    queries = request.queries

    def compute_predictions() -> PredictedList:
        new_sequence_count = sum(bool(query.sequence) for query in queries)
        if new_sequence_count > (max_count := get_request_limits().new_sequences):
            raise InputError(
                f"{new_sequence_count:,} new sequences are over this page's limit of "
                f"{max_count:,}. `subloc predict` takes more."
            )
        batches, progress_bar = [], st.empty()
        if new_sequence_count:
            progress_bar.progress(0, "Reading the sequences with ESM-2…")
        for batch in model.predict_batches(queries, sequence_only=sequence_only):
            batches.append(batch)
            if new_sequence_count:
                progress_bar.progress(
                    batch.index[-1] / len(queries), "Reading the sequences with ESM-2…"
                )
        progress_bar.empty()
        return PredictedList(request, pd.concat(batches))

    return get_or_compute(state_key, (model, request, sequence_only), compute_predictions)
