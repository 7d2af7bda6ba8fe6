"""The layout of the workspace: the directory that contains all of subloc's state."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from subloc.core.formats.atomic_write import delete_abandoned_staging


@dataclass(frozen=True)
class Workspace:
    """The paths under `home`. Constructing a workspace creates nothing on disk."""

    home: Path

    @classmethod
    def from_environment(cls) -> Workspace:
        """Return the workspace at SUBLOC_HOME, or at ~/.subloc if that is unset."""
        return cls(Path(os.environ.get("SUBLOC_HOME") or "~/.subloc").expanduser().absolute())

    @property
    def database(self) -> Path:
        return self.home / "subloc.duckdb"

    @property
    def inbox(self) -> Path:
        """The queue of row batches that are not yet committed to the database."""
        return self.home / "inbox"

    @property
    def cache(self) -> Path:
        return self.home / "cache"

    @property
    def models(self) -> Path:
        return self.home / "models"

    @property
    def datasets(self) -> Path:
        """The directory of the datasets created in the dashboard or the Prefect UI."""
        return self.home / "datasets"

    @property
    def prefect(self) -> Path:
        return self.home / "prefect"

    @property
    def logs(self) -> Path:
        return self.home / "logs"

    @property
    def running(self) -> Path:
        """The directory of the locks and cancellation requests of executing runs."""
        return self.home / "running"

    def get_run_lock_path(self, run_id: str) -> Path:
        """Return the file that the run's process keeps locked until it exits."""
        return self.running / f"{run_id}.lock"

    def get_server_url(self, server_name: str) -> str:
        """Return the published URL of the `prefect` or `dashboard` server, or an empty string."""
        try:
            return self._get_url_path(server_name).read_text()
        except OSError:
            return ""

    @contextmanager
    def publish_server_url(self, server_name: str, url: str) -> Iterator[None]:
        """Make `get_server_url` return `url`, in every process, until the block exits."""
        self.prefect.mkdir(parents=True, exist_ok=True)
        url_path = self._get_url_path(server_name)
        url_path.write_text(url)
        try:
            yield
        finally:
            url_path.unlink(missing_ok=True)

    def _get_url_path(self, server_name: str) -> Path:
        return self.prefect / f"{server_name}.address"

    def delete_abandoned_files(self) -> None:
        """Delete the temporary files that killed processes left."""
        for directory in (self.inbox, self.cache, self.models, self.datasets):
            delete_abandoned_staging(directory, include_unowned=True)
