"""Progress messages and bars, on standard error and in the Prefect UI."""

import sys
import time
from collections.abc import Mapping
from contextvars import ContextVar
from typing import Self, cast
from uuid import UUID

from prefect.artifacts import create_progress_artifact, update_progress_artifact
from prefect.events.worker import EventsWorker
from prefect.logging import get_run_logger
from prefect.logging.handlers import APILogWorker
from tqdm import tqdm

from subloc.core.errors import rename_parameters

HEARTBEAT_SECONDS = 30
BAR_FORMAT = "{desc} {bar:30} {n}/{total} [{elapsed}]"
CONTROL_NAMES: ContextVar[Mapping[str, str]] = ContextVar("control_names")
"""The control for each parameter, in the interface that started the flow. The CLI sets it."""


def format_for_interface(message: str) -> str:
    """Return `message` with its parameters renamed according to CONTROL_NAMES."""
    return rename_parameters(message, CONTROL_NAMES.get({}))


def log_message(message: str) -> None:
    """Write `message` to standard error and to the flow run's log."""
    message = format_for_interface(message)
    tqdm.write(message, file=sys.stderr)
    get_run_logger().info(message)


def flush_prefect_queues() -> None:
    """Send the queued logs and task states to Prefect. Call it before the server stops."""
    APILogWorker.drain_all(timeout=5)
    EventsWorker.drain_all(timeout=5)


class ProgressArtifact:
    """A run's single progress bar in the Prefect UI, which shows the current stage."""

    def __init__(self) -> None:
        self._artifact_id = cast(UUID, create_progress_artifact(0, description="Starting"))

    def set_progress(self, description: str, fraction: float) -> None:
        update_progress_artifact(self._artifact_id, 100 * fraction, description)


class StageProgress:
    """The progress of a group of tasks: a log line for each task, and a bar on a terminal."""

    def __init__(self, stage: str, task_count: int, artifact: ProgressArtifact) -> None:
        self._stage, self._task_count, self._artifact = stage, task_count, artifact
        self._finished_count, self._published_count = 0, -1
        self._start_time = self._last_log_time = time.monotonic()
        self._bar = tqdm(
            desc=stage, total=task_count, disable=None, leave=False, bar_format=BAR_FORMAT
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._bar.close()

    def report_task(self, title: str, seconds: float | None) -> None:
        """Report a finished task. `seconds` is None for a cache hit."""
        self._finished_count += 1
        self._bar.update()
        self._last_log_time = time.monotonic()
        duration = "cached" if seconds is None else f"{seconds:.1f} s"
        log_message(f"[{self._finished_count}/{self._task_count}] {title} ({duration})")

    def refresh_display(self) -> None:
        """Update both bars. Without a terminal, log a line every HEARTBEAT_SECONDS instead."""
        self._bar.refresh()
        if self._published_count != self._finished_count:
            self._published_count = self._finished_count
            description = f"{self._stage}: {self._finished_count} of {self._task_count} tasks"
            self._artifact.set_progress(description, self._finished_count / self._task_count)
        now = time.monotonic()
        if self._bar.disable and now - self._last_log_time > HEARTBEAT_SECONDS:
            self._last_log_time = now
            elapsed = tqdm.format_interval(now - self._start_time)
            log_message(f"{self._stage}: still running after {elapsed}")
