"""The selected run and protocol that a study page receives, and the run's live status."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import streamlit as st

from subloc.dashboard.components.background_job import show_cancel_button
from subloc.dashboard.components.widgets import show_collapsed_table, show_table
from subloc.dashboard.display_text import PROTOCOL_DESCRIPTIONS
from subloc.dashboard.figures.style import assign_class_colors
from subloc.dashboard.text_formatting import escape_markdown, format_message
from subloc.storage import database
from subloc.storage.database import DatabaseBusyError
from subloc.storage.run_reader import RunReader
from subloc.storage.runs import list_runs
from subloc.storage.workspace import Workspace

POLL_INTERVAL_SECONDS = 4


class _FinishedRunReader(RunReader):
    """Caches queries: a finished run is immutable, and opening the database dominates a query."""

    def _run_query(self, sql: str, **parameters: Any) -> pd.DataFrame:
        return _run_cached_query(self.workspace, self.run_id, sql, parameters).copy()


@st.cache_resource(max_entries=64, show_spinner=False)
def _run_cached_query(
    workspace: Workspace, run_id: str, sql: str, parameters: dict
) -> pd.DataFrame:
    return database.run_query(workspace, sql, run=run_id, **parameters)


def create_run_reader(workspace: Workspace, run: pd.Series) -> RunReader:
    reader_class = _FinishedRunReader if run["status"] == "finished" else RunReader
    return reader_class(workspace, run["run_id"])


@dataclass(frozen=True)
class RunContext:
    """The run and the protocol that are selected in the sidebar."""

    run: pd.Series
    reader: RunReader
    protocol: str

    @cached_property
    def results(self) -> pd.DataFrame:
        results = self.reader.get_results()
        return results[results["protocol"] == self.protocol]

    @cached_property
    def class_sizes(self) -> pd.DataFrame:
        return self.reader.get_class_sizes()

    @cached_property
    def class_colors(self) -> dict[str, str]:
        return assign_class_colors(self.class_sizes["class"])

    def show_protocol_note(self) -> None:
        show_note = st.warning if self.protocol == "paper" else st.caption
        show_note(f"Protocol `{self.protocol}`. {PROTOCOL_DESCRIPTIONS[self.protocol]}")

    def show_missing_result(self, description: str) -> None:
        if self.run["status"] == "running":
            st.info(f"The run has not reached {description} yet. This page will update by itself.")
        else:
            st.info(f"This run did not produce {description}. A whole study does: `subloc run`.")

    def build_file_name(self, name: str) -> str:
        return f"{name}-{self.protocol}-{self.run['run_id']}"

    def show_table(self, rows: pd.DataFrame, name: str, *, collapsed: bool = False) -> None:
        """Display a table, with a download whose file name includes the protocol and the run id."""
        if collapsed:
            show_collapsed_table(rows, name, file_stem=self.build_file_name(name))
        else:
            show_table(rows, self.build_file_name(name))


def show_run_status(context: RunContext) -> None:
    run, workspace = context.run, context.reader.workspace
    if run["status"] == "running":
        last_progress = get_run_progress(workspace, run["run_id"])
        last_task_note = (
            f" Last finished: {escape_markdown(last_progress[-1])}." if last_progress[-1] else ""
        )
        st.info(
            f"This run is still going; what has finished is shown.{last_task_note}",
            icon=":material/hourglass_top:",
        )
        show_cancel_button(workspace, run["flow_run_id"])
        rerun_on_progress(workspace, run["run_id"], last_progress)
    elif run["status"] == "failed":
        st.error(f"This run failed; what it finished is shown. {format_message(run['message'])}")
    elif run["status"] == "interrupted":
        st.warning("This run was interrupted; what it finished is shown. Run it again to go on.")


def get_run_progress(workspace: Workspace, run_id: str | None) -> list[str]:
    """Return the status of every run, followed by the last finished task of `run_id`."""
    last_task = RunReader(workspace, run_id).get_last_task() if run_id else ""
    return [*list_runs(workspace)["status"], last_task]


@st.fragment(run_every=POLL_INTERVAL_SECONDS)
def rerun_on_progress(workspace: Workspace, run_id: str | None, last_progress: list[str]) -> None:
    """Poll the workspace, and rerun the page when its progress differs from `last_progress`."""
    with suppress(DatabaseBusyError):  # the next poll retries
        if get_run_progress(workspace, run_id) != last_progress:
            st.rerun()
