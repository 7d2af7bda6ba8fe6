"""The registry of a workspace's executing flow runs, and requests to cancel them.

A flow run's process locks its record in `running/`, and polls for a request file beside it. So a
process can cancel a run without importing Prefect, and without a process id that may be reused.
"""

import fcntl
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from subloc.storage.workspace import Workspace

RECORD_SUFFIX, REQUEST_SUFFIX = ".flow", ".cancel"


@dataclass(frozen=True)
class FlowRunRecord:
    flow_run_id: str
    api_url: str
    process_group: int
    is_alive: bool
    """False if the process was killed before it could remove the record."""


@contextmanager
def register_flow_run(workspace: Workspace, flow_run_id: str, api_url: str) -> Iterator[None]:
    """List the flow run as executing in this process, until the block exits."""
    workspace.running.mkdir(parents=True, exist_ok=True)
    with _get_path(workspace, flow_run_id, RECORD_SUFFIX).open("w") as stream:
        try:
            fcntl.flock(stream, fcntl.LOCK_EX)
            json.dump({"api_url": api_url, "process_group": os.getpgrp()}, stream)
            stream.flush()
            yield
        finally:
            unregister_flow_run(workspace, flow_run_id)


def unregister_flow_run(workspace: Workspace, flow_run_id: str) -> None:
    for suffix in (RECORD_SUFFIX, REQUEST_SUFFIX):
        _get_path(workspace, flow_run_id, suffix).unlink(missing_ok=True)


def list_flow_runs(workspace: Workspace) -> list[FlowRunRecord]:
    records = []
    for path in sorted(workspace.running.glob(f"*{RECORD_SUFFIX}")):
        # Another process may be writing or removing the record.
        with suppress(FileNotFoundError, json.JSONDecodeError), path.open() as stream:
            fields, is_alive = json.load(stream), False
            try:
                fcntl.flock(stream, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                is_alive = True
            if path.exists():
                records.append(FlowRunRecord(path.stem, **fields, is_alive=is_alive))
    return records


def request_cancellation(workspace: Workspace, flow_run_id: str) -> None:
    """Ask the flow run's process to stop. Do nothing if the run has ended."""
    if _get_path(workspace, flow_run_id, RECORD_SUFFIX).exists():
        _get_path(workspace, flow_run_id, REQUEST_SUFFIX).touch()


def is_cancellation_requested(workspace: Workspace, flow_run_id: str) -> bool:
    return _get_path(workspace, flow_run_id, REQUEST_SUFFIX).exists()


def _get_path(workspace: Workspace, flow_run_id: str, suffix: str) -> Path:
    return workspace.running / f"{flow_run_id}{suffix}"
