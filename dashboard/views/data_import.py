"""The "Your data" page: import of a label table, and starting a study or training on it."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import streamlit as st

from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.errors import InputError, SublocError
from subloc.core.formats.input_file import MAX_FILE_BYTES, InputFile
from subloc.core.importers.settings import ImportSettings
from subloc.core.importers.uniprot import read_sheet
from subloc.dashboard.components.background_job import (
    get_jobs,
    get_running_job,
    show_cancel_button,
    show_job_progress,
    start_job,
)
from subloc.dashboard.components.query_input import show_sheet_selector
from subloc.dashboard.components.run_context import get_run_progress, rerun_on_progress
from subloc.dashboard.components.widgets import show_import_report
from subloc.dashboard.text_formatting import escape_markdown, format_message
from subloc.storage.dataset_catalog import list_datasets, list_running_flow_runs, remove_dataset
from subloc.storage.datasets import import_files
from subloc.storage.models import BUNDLED, DEFAULT, PAPER, SUFFIX, get_model_path
from subloc.storage.workspace import Workspace

PAGE_TITLE = "Your data"
GLOSSARY_TERMS = ("Class", "GO and KEGG terms", "Partners")
AUTODETECT_OPTION = "Detect automatically"
MESSAGE_REPLACEMENTS = {
    "Name one with `id_column`, or give the sequences.": (
        "Select “Column of ids”, or a “Base dataset” that has these proteins."
    ),
    "needs its own `sequences` with `base` none, or a type of id that needs `aliases`.": (
        "needs another “Base dataset”, or not be ids: check “Column of ids”. The command "
        "subloc import can add sequences and other types of id."
    ),
    "pass STRING's aliases file as `aliases`.": "select another “Column of ids”.",
    "pass a table of them and their accessions as `aliases`.": "select another “Column of ids”.",
    "Pass a table of locations as `labels`.": "Check “Column of ids” and “Column of locations”.",
    "Pass a table of them as `labels`.": "Upload a table of them.",
    "`id_column`": "“Column of ids”",
}
"""The remedies in core's messages that must be reworded for this page's controls."""


def render_page(workspace: Workspace) -> None:
    st.markdown(
        "Rerun the study, or train the predictor, on locations of your own. Upload a table of "
        "proteins and their locations, in any classes; everything else comes from the base dataset."
    )
    with _show_errors():
        _show_import_form(workspace)
    if removed_name := st.session_state.pop("removed_dataset", None):
        st.success(f"Removed {escape_markdown(removed_name)}.")
    if directories := list_datasets(workspace):
        st.divider()
        name = st.selectbox("Your datasets", list(directories), key="dataset", width=360)
        with _show_errors():  # a damaged dataset must still be removable
            report = Dataset(directories[name]).read_import_report()
            st.markdown("**What became of each row**")
            show_import_report(
                report.assign(outcome=report["outcome"].map(_reword_message)), PAGE_TITLE
            )
        with _show_errors():
            _show_dataset_actions(workspace, name, directories[name])


def _show_dataset_actions(workspace: Workspace, name: str, directory: Path) -> None:
    running_job = get_running_job(workspace)
    has_running_job = running_job is not None and running_job.dataset_name == name
    flow_run_ids = list_running_flow_runs(workspace, directory)
    is_in_use = has_running_job or bool(flow_run_ids)
    with st.container(horizontal=True):
        study_clicked = st.button("Start a quick study", type="primary", disabled=bool(running_job))
        train_clicked = st.button("Train a predictor", type="primary", disabled=bool(running_job))
        remove_clicked = st.button(
            "Remove dataset",
            disabled=is_in_use,
            help="A run is using this dataset." if is_in_use else None,
        )
    if (workspace.models / f"{name}{SUFFIX}").exists():
        st.caption(
            f"A model named {escape_markdown(name)} exists. Training replaces it, and keeps it "
            "under a numbered name."
        )
    if train_clicked:
        get_model_path(workspace, name)  # raises if the name is invalid for a model
    if (study_clicked or train_clicked) and not running_job:
        start_job(workspace, directory, name if train_clicked else None)
        st.rerun()
    if remove_clicked or st.session_state.get("dataset_to_remove") == name:
        _show_removal_confirmation(workspace, name, is_in_use)
    else:
        st.session_state.pop("dataset_to_remove", None)
    if flow_run_ids and not has_running_job:
        st.info("A run that was not started on this page is using this dataset.")
        for flow_run_id in flow_run_ids:
            show_cancel_button(workspace, flow_run_id)
        rerun_on_progress(workspace, None, get_run_progress(workspace, None))
    show_job_progress(workspace, name)


def _show_removal_confirmation(workspace: Workspace, name: str, is_in_use: bool) -> None:
    st.session_state["dataset_to_remove"] = name
    with st.container(border=True):
        st.markdown(
            f"Delete the files of **{escape_markdown(name)}**? This cannot be undone. "
            "Its runs and models are kept, but `subloc export` needs it for those runs."
        )
        with st.container(horizontal=True):
            is_confirmed = st.button("Remove permanently", disabled=is_in_use)
            is_declined = st.button("Keep it")
    if is_confirmed and not is_in_use:
        remove_dataset(workspace, name)
        get_jobs(workspace).pop(name, None)
        _load_identifiers.clear()
        st.session_state["removed_dataset"] = name
    if is_confirmed or is_declined:
        del st.session_state["dataset_to_remove"]
        st.rerun()


@contextmanager
def _show_errors() -> Iterator[None]:
    try:
        yield
    except SublocError as error:
        st.error(format_message(_reword_message(str(error)), PAGE_TITLE))


def _reword_message(message: str) -> str:
    for original, replacement in MESSAGE_REPLACEMENTS.items():
        message = message.replace(original, replacement)
    return message


def _validate_name(workspace: Workspace, name: str) -> None:
    """Raise InputError unless `name` is unused, and valid for the model that will share it."""
    try:
        get_model_path(workspace, name or "?")
    except InputError as error:
        raise InputError(
            "“Name” must have 1 to 64 letters, digits, dots and dashes, start with a letter or a "
            f"digit, and not be {DEFAULT}, {BUNDLED} or {PAPER}; got {name!r}."
        ) from error
    if (workspace.datasets / name).exists():
        raise InputError(
            f"A dataset named {name!r} already exists. Change “Name”, or select it under "
            "“Your datasets” and press “Remove dataset”."
        )


def _show_import_form(workspace: Workspace) -> None:
    file = st.file_uploader(
        "A CSV, TSV or Excel table, a UniProt export, or the Protein Atlas table"
    )
    if file is None:
        return
    upload = InputFile.from_stream(file, file.name, MAX_FILE_BYTES)
    upload = replace(upload, sheet_name=show_sheet_selector(upload, "label_sheet"))
    base_directories = list_datasets(workspace)
    base_cell, id_cell, label_cell, name_cell = st.columns(4)
    base = base_cell.selectbox(
        "Base dataset",
        ["", *base_directories],
        format_func=lambda option: option or "human (bundled)",
    )
    base_directory = str(base_directories[base]) if base else ""
    options = [AUTODETECT_OPTION, *read_sheet(upload, _load_identifiers(base_directory)).header]
    id_column = id_cell.selectbox("Column of ids", options)
    label_column = label_cell.selectbox("Column of locations", options)
    name = name_cell.text_input(
        "Name", re.sub(r"\W+", "-", file.name.split(".")[0])[:40].strip("-")
    )
    if st.button("Import", type="primary"):
        _validate_name(workspace, name)
        with tempfile.TemporaryDirectory() as temporary_directory:
            labels_path = Path(
                temporary_directory,
                re.sub(r"[^\w.-]+", "_", re.sub(r"(?i)\.gz$", "", upload.name))[-99:],
            )
            labels_path.write_bytes(upload.content)
            settings = ImportSettings(
                base=base_directory,
                labels=str(labels_path),
                id_column=None if id_column == AUTODETECT_OPTION else id_column,
                label_column=None if label_column == AUTODETECT_OPTION else label_column,
                sheet=upload.sheet_name,
            )
            import_files(workspace.datasets / name, settings)
        st.session_state["dataset"] = name
        st.success(f"Imported as {escape_markdown(name)}.")


@st.cache_resource(max_entries=1, show_spinner=False)
def _load_identifiers(base_directory: str) -> IdentifierIndex:
    return Dataset(base_directory).identifiers
