"""A copy of selected runs without private data, for the hosted demo."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from subloc.core.errors import InputError
from subloc.storage import database
from subloc.storage.inbox import enqueue_batch
from subloc.storage.runs import require_runs
from subloc.storage.schema import list_run_tables
from subloc.storage.workspace import Workspace

PRIVATE_TABLES = ("tasks", "packages", "embeddings")
PRIVATE_SETTINGS = ("dataset", "tools", "scheduler")


def write_snapshot(source: Workspace, run_ids: Sequence[str], destination: Workspace) -> None:
    """Create `destination` with only the runs `run_ids`, and no local path or network address.

    Raises:
        InputError: If a run is unknown or has not finished.
    """
    destination.home.mkdir(parents=True)
    if not run_ids:
        return
    if (require_runs(source, run_ids)["status"] != "finished").any():
        raise InputError("Only finished runs can be shared.")
    with database.open_reader(source) as connection:
        tables = {
            table: connection.execute(f"FROM {table} WHERE run_id IN ?", [list(run_ids)]).df()
            for table in list_run_tables(connection)
            if table not in PRIVATE_TABLES
        }
    runs, baselines = tables["runs"], tables["baselines"]
    tables["runs"] = runs.assign(settings=runs["settings"].map(_redact_settings), flow_run_id="")
    # The note of a skipped baseline is an error message, which may contain a path.
    notes = baselines["note"].mask(baselines["mcc"].isna(), "Not run.")
    tables["baselines"] = baselines.assign(note=notes)
    enqueue_batch(
        destination, {name: rows for name, rows in tables.items() if len(rows)}, "snapshot"
    )
    database.require_empty_inbox(destination)
    destination.inbox.rmdir()


def _redact_settings(settings_json: str) -> str:
    return json.dumps(json.loads(settings_json, object_hook=_redact_section))


def _redact_section(section: dict[str, Any]) -> dict[str, Any]:
    public = {name: value for name, value in section.items() if name not in PRIVATE_SETTINGS}
    if Path(public.get("checkpoint", "")).is_absolute():
        public["checkpoint"] = "a local directory"
    return public
