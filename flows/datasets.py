"""The flows that build a dataset directory. Each returns its path.

The parameter name `folder` is part of the stored deployments.
"""

from pathlib import Path

from prefect.artifacts import create_table_artifact

from subloc.core.errors import InputError
from subloc.core.importers.report import ImportReport
from subloc.core.importers.settings import FetchSettings, ImportSettings
from subloc.flows.downloads.providers import fetch_and_import
from subloc.flows.execution.cancellation import create_cancellable_flow
from subloc.flows.execution.progress import log_message
from subloc.storage.dataset_catalog import find_dataset
from subloc.storage.datasets import import_files
from subloc.storage.workspace import Workspace


@create_cancellable_flow(name="import")
def import_dataset(folder: str, settings: ImportSettings = ImportSettings()) -> str:
    """Build a dataset from your own files. Their paths must be absolute.

    Args:
        folder: The new dataset's path, or a name for a directory in the workspace.
        settings: The files to import.
    """
    path = _resolve_output_directory(folder)
    if settings.base and settings.base.lower() != "none":
        base_directory = find_dataset(Workspace.from_environment(), settings.base)
        settings = settings.model_copy(update={"base": str(base_directory)})
    _publish_report(import_files(path, settings), path)
    return str(path)


@create_cancellable_flow(name="fetch")
def fetch_dataset(folder: str, settings: FetchSettings = FetchSettings()) -> str:
    """Build a dataset from the current UniProt, STRING and GO.

    Args:
        folder: The new dataset's path, or a name for a directory in the workspace.
        settings: The organism and the sources to download.
    """
    path = _resolve_output_directory(folder)
    _publish_report(fetch_and_import(path, settings, log_message), path)
    return str(path)


def _resolve_output_directory(name_or_path: str) -> Path:
    if not name_or_path.strip():
        raise InputError("`folder` is empty. Specify the new dataset's name or path.")
    return Workspace.from_environment().datasets / Path(name_or_path).expanduser()


def _publish_report(report: ImportReport, path: Path) -> None:
    for line in report.format_lines():
        log_message(line)
    rows = report.to_table().astype("string").fillna("").to_dict("records")
    create_table_artifact(rows, description="Import report: row counts by file and outcome")
    log_message(f"The dataset is in {path}.")
