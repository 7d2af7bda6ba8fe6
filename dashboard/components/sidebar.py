"""The sidebar's selectors for the model, the run and the protocol."""

import json
from contextlib import suppress
from pathlib import Path

import pandas as pd
import streamlit as st

from subloc.core.predictor.model import Model
from subloc.dashboard.components.query_params import bind_choice, get_param
from subloc.dashboard.components.run_context import (
    RunContext,
    create_run_reader,
    get_run_progress,
    rerun_on_progress,
)
from subloc.dashboard.display_text import PROTOCOL_LABELS
from subloc.dashboard.hosting import is_local
from subloc.dashboard.run_labels import format_run_labels, list_run_differences
from subloc.dashboard.text_formatting import escape_markdown
from subloc.storage.database import DatabaseBusyError, run_query
from subloc.storage.models import BUNDLED, list_models, read_model
from subloc.storage.runs import list_runs
from subloc.storage.workspace import Workspace


def select_model(workspace: Workspace, *, check_training: bool) -> Model | None:
    """Return the selected model, or None after a message if the link's model does not exist.

    With `check_training`, also say if a running training may replace the selected model.
    """
    models = list_models(workspace)
    name = get_param("model") or next(iter(models))
    labels = {each: each for each in models}
    labels.setdefault(name, f"{name} (unavailable)")
    if len(labels) > 1:
        name = st.sidebar.selectbox(
            "Model", **bind_choice("model", labels, name, labels.__getitem__, publish_default=True)
        )
    if name not in models:
        status = (
            "A training is running; this page will update when it ends."
            if _poll_training(workspace)
            else "Its training may have failed or been cancelled."
        )
        st.warning(
            f"This workspace has no model named {escape_markdown(name)}. {status} "
            "“Model” in the sidebar selects another."
        )
        return None
    if check_training and name != BUNDLED and _poll_training(workspace):
        st.warning(
            "A training is running, and these are not its scores: they belong to the model that is "
            f"now saved as {escape_markdown(name)}. This page will update when it ends."
        )
    return _load_model(models[name], name, models[name].stat().st_mtime_ns)


def _poll_training(workspace: Workspace) -> bool:
    """Return whether a training is running, and rerun the page when any run starts or ends."""
    with suppress(DatabaseBusyError):
        if is_local():
            rerun_on_progress(workspace, None, get_run_progress(workspace, None))
            return not list_runs(workspace).query("flow == 'train' and status == 'running'").empty
    return False


@st.cache_resource(max_entries=2, show_spinner=False)
def _load_model(path: Path, name: str, mtime_ns: int) -> Model:
    """Return the cached model. `mtime_ns` invalidates the cache when the file changes."""
    return read_model(path, name)


def read_run_differences(workspace: Workspace, runs: pd.DataFrame) -> dict[str, list[str]]:
    """Return `list_run_differences` for `runs`, with their input files from the database."""
    if len(runs) == 1:
        return {runs["run_id"].iloc[0]: []}
    return list_run_differences(runs, run_query(workspace, "FROM inputs ORDER BY file"))


def select_run(workspace: Workspace, runs: pd.DataFrame) -> RunContext:
    differences = read_run_differences(workspace, runs)
    labels = format_run_labels(runs, differences)
    # Default to the latest run that has results or is running.
    default_id = runs["run_id"][(runs["results"] | (runs["status"] == "running")).idxmax()]
    run_id = st.sidebar.selectbox(
        "Run", **bind_choice("run", labels, default_id, labels.__getitem__, publish_default=True)
    )
    run = runs[runs["run_id"] == run_id].iloc[0]
    difference_text = escape_markdown(", ".join(differences[run_id]))
    st.sidebar.caption(
        f"A {run['preset']} {run['flow']} on {escape_markdown(run['dataset'])}, started "
        f"{run['started_at']:%d %b %Y at %H:%M} UTC; {run['status']}."
        + (f" It differs by: {difference_text}." if difference_text else "")
    )
    if is_local() and run["flow_run_id"] and (prefect_url := workspace.get_server_url("prefect")):
        flow_run_url = f"{prefect_url}/runs/flow-run/{run['flow_run_id']}"
        st.sidebar.link_button(
            "Open in Prefect", flow_run_url, type="tertiary", icon=":material/open_in_new:"
        )
    protocols = sorted(json.loads(run["settings"])["protocols"], reverse=True)
    protocol = st.sidebar.radio(
        "Protocol",
        **bind_choice(
            "protocol", protocols, protocols[0], PROTOCOL_LABELS.__getitem__, publish_default=True
        ),
    )
    return RunContext(run, create_run_reader(workspace, run), protocol)
