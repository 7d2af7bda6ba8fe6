"""A `subloc` command that a page starts as a subprocess, since the dashboard imports no flow."""

import signal
import subprocess
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import streamlit as st

from subloc.dashboard.hosting import is_local
from subloc.dashboard.text_formatting import escape_markdown
from subloc.storage.flow_runs import is_cancellation_requested, request_cancellation
from subloc.storage.workspace import Workspace

POLL_INTERVAL_SECONDS = 2
LOG_LINE_COUNT = 8
CANCELLED_EXIT_CODES = (130, -signal.SIGTERM)
ERROR_PREFIX, REPLACEMENT_PREFIX = "subloc: ", "The replaced model "


@dataclass(frozen=True)
class BackgroundJob:
    dataset_name: str
    model_name: str | None
    """The model that it trains, or None for a study."""
    process: subprocess.Popen[bytes]
    log_path: Path

    @property
    def is_running(self) -> bool:
        return self.process.poll() is None

    @property
    def description(self) -> str:
        kind = "training" if self.model_name else "quick study"
        return f"The {kind} on {escape_markdown(self.dataset_name)}"


@cache
def get_jobs(workspace: Workspace) -> dict[str, BackgroundJob]:
    """Return the latest job of each dataset, by the dataset's name. All sessions share it."""
    return {}


def get_running_job(workspace: Workspace) -> BackgroundJob | None:
    return next((job for job in list(get_jobs(workspace).values()) if job.is_running), None)


def start_job(workspace: Workspace, directory: Path, model_name: str | None = None) -> None:
    """Start training `model_name` on the dataset in `directory`, or a study if it is None."""
    arguments = ["train", f"--name={model_name}"] if model_name else ["run"]
    command = [sys.executable, "-P", "-m", "subloc.flows.cli.main", *arguments]
    workspace.logs.mkdir(parents=True, exist_ok=True)
    log_path = workspace.logs / f"started-{directory.name}.log"
    with log_path.open("wb") as log:
        process = subprocess.Popen(
            [*command, f"--dataset={directory}"], stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
    get_jobs(workspace)[directory.name] = BackgroundJob(
        directory.name, model_name, process, log_path
    )


def show_job_progress(workspace: Workspace, dataset_name: str) -> None:
    """Display the latest job of `dataset_name`, and rerun the page when any running job ends."""
    running_job = get_running_job(workspace)
    interval = POLL_INTERVAL_SECONDS if running_job else None
    st.fragment(_show_job_status, run_every=interval)(
        get_jobs(workspace).get(dataset_name), running_job
    )


def show_cancel_button(workspace: Workspace, flow_run_id: str) -> None:
    """Display a button that cancels a running flow run, unless the dashboard is hosted."""
    if not (is_local() and flow_run_id):
        return
    is_requested = is_cancellation_requested(workspace, flow_run_id)
    st.button(
        "Cancelling…" if is_requested else "Cancel run",
        key=f"cancel_{flow_run_id}",
        icon=":material/stop_circle:",
        disabled=is_requested,
        on_click=request_cancellation,
        args=(workspace, flow_run_id),
    )


def _show_job_status(job: BackgroundJob | None, running_job: BackgroundJob | None) -> None:
    if running_job and not running_job.is_running:
        st.rerun()
    if running_job and running_job is not job:
        st.caption(f"{running_job.description} is running. Another can start when it ends.")
    if job is None:
        return
    exit_code = job.process.poll()
    lines = job.log_path.read_text(errors="replace").splitlines() if job.log_path.exists() else []
    if exit_code is None:
        note = "" if job.model_name else " Its results appear on the Study pages as they finish."
        st.info(f"{job.description} is running.{note}")
        st.button("Cancel run", icon=":material/stop_circle:", on_click=job.process.terminate)
    elif exit_code in CANCELLED_EXIT_CODES:
        st.warning(f"{job.description} was cancelled. Start it again to resume from the cache.")
    elif exit_code:
        has_message = lines and lines[-1].startswith(ERROR_PREFIX)
        message = lines.pop().removeprefix(ERROR_PREFIX) if has_message else "See the log below."
        st.error(f"It failed. {escape_markdown(message)}")
    else:
        result = "the model on the Predict page" if job.model_name else "the run on a Study page"
        notes = [escape_markdown(line) for line in lines if line.startswith(REPLACEMENT_PREFIX)]
        st.success(" ".join([f"{job.description} finished. Choose {result}.", *notes]))
    if lines or exit_code is None:
        log_text = "\n".join(lines[-LOG_LINE_COUNT:]) or "Starting Prefect…"
        st.code(log_text, language=None, wrap_lines=True)
