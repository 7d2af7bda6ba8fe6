"""Incremental recording of a run's rows and status."""

import uuid
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from types import TracebackType
from typing import Any, Self

import pandas as pd
from filelock import FileLock

from subloc.core.settings import Settings
from subloc.storage import database
from subloc.storage.inbox import enqueue_batch
from subloc.storage.workspace import Workspace


class Recorder:
    """A context manager that buffers a run's rows and writes them through the inbox.

    On exit it sets the run's status to `finished`, `failed` or `interrupted`.
    """

    def __init__(
        self, workspace: Workspace, flow: str, dataset: str, settings: Settings, flow_run_id: str
    ) -> None:
        self.workspace = workspace
        self.run_id = f"{_get_utc_time():%Y%m%d-%H%M%S}-{uuid.uuid4().hex[:4]}"
        self.is_committed = True
        """False if the last flush left rows in the inbox, because the database was locked."""
        self._run_lock = FileLock(workspace.get_run_lock_path(self.run_id))
        self._buffered_rows: defaultdict[str, list[pd.DataFrame]] = defaultdict(list)
        self._run_row: dict[str, Any] = {
            "flow": flow,
            "preset": settings.preset,
            "dataset": dataset,
            "settings": settings.model_copy(update=settings.study_size._asdict()).model_dump_json(),
            "started_at": _get_utc_time(),
            "flow_run_id": flow_run_id,
        }

    def __enter__(self) -> Self:
        with suppress(database.DatabaseBusyError):
            database.check_schema_version(self.workspace, timeout=0)  # before any file is written
        self._run_lock.acquire()
        self.add_rows("runs", pd.DataFrame([self._run_row]), status="running")
        self.flush()
        return self

    def __exit__(
        self, error_type: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        status = (
            "failed" if isinstance(error, Exception) else "interrupted" if error else "finished"
        )
        outcome = {"status": status, "message": str(error or ""), "finished_at": _get_utc_time()}
        self.add_rows("runs", pd.DataFrame([self._run_row | outcome]))
        try:
            self.flush(timeout=database.LOCK_TIMEOUT_SECONDS)
        finally:
            self._run_lock.release()
            self.workspace.get_run_lock_path(self.run_id).unlink(missing_ok=True)

    def add_rows(self, table: str, rows: pd.DataFrame, **constants: Any) -> None:
        """Buffer `rows` for `table`, with `run_id` and each of `constants` as added columns."""
        if len(rows):
            self._buffered_rows[table].append(rows.assign(run_id=self.run_id, **constants))

    def flush(self, timeout: float = 0.5) -> None:
        """Enqueue the buffered rows, and try for `timeout` seconds to commit the inbox."""
        if self._buffered_rows:
            tables = {table: pd.concat(parts) for table, parts in self._buffered_rows.items()}
            enqueue_batch(self.workspace, tables, self.run_id)
            self._buffered_rows.clear()
        self.is_committed = database.commit_inbox(self.workspace, timeout)


def _get_utc_time() -> datetime:
    return datetime.now(UTC).replace(tzinfo=None)
