"""The datasets in a workspace: listing them, resolving their names and removing them."""

import json
import tempfile
from pathlib import Path

from subloc.core.datasets.layout import MANIFEST_NAME
from subloc.core.datasets.registry import BUNDLED_DATASETS, resolve_dataset_directory
from subloc.core.errors import InputError, StorageError
from subloc.core.formats.atomic_write import STAGING_PREFIX
from subloc.storage.runs import list_runs
from subloc.storage.workspace import Workspace


def list_datasets(workspace: Workspace) -> dict[str, Path]:
    """Return the directory of each of the workspace's datasets, by name."""
    manifests = sorted(workspace.datasets.glob(f"*/{MANIFEST_NAME}"))
    return {manifest.parent.name: manifest.parent for manifest in manifests}


def find_dataset(workspace: Workspace, name_or_path: str) -> Path:
    """Return an existing directory, or else the bundled or the workspace's dataset of that name.

    Raises:
        InputError: If there is none.
    """
    if (directory := resolve_dataset_directory(name_or_path)).is_dir():
        return directory
    datasets = list_datasets(workspace)
    if name_or_path in datasets:
        return datasets[name_or_path]
    raise InputError(
        f"There is no dataset directory at {directory}. "
        f"The named datasets are: {', '.join([*BUNDLED_DATASETS, *datasets])}."
    )


def list_running_flow_runs(workspace: Workspace, directory: Path) -> list[str]:
    """Return the Prefect flow run id of each running run on the dataset in `directory`."""
    runs = list_runs(workspace).query("status == 'running'")
    return [
        flow_run_id
        for flow_run_id, settings in zip(runs["flow_run_id"], runs["settings"], strict=True)
        if (dataset := json.loads(settings).get("dataset"))
        and Path(dataset).resolve() == directory.resolve()
    ]


def remove_dataset(workspace: Workspace, name: str) -> None:
    """Delete the workspace's dataset `name`, or only the link if it is a symbolic link.

    Its runs and models are kept.

    Raises:
        InputError: If the workspace has no such dataset.
        StorageError: If a run is using it.
    """
    if (directory := list_datasets(workspace).get(name)) is None:
        raise InputError(f"The workspace has no dataset {name!r}.")
    if list_running_flow_runs(workspace, directory):
        raise StorageError(f"The dataset {name!r} cannot be removed while a run is using it.")
    # The rename is atomic, so a partly deleted dataset is never listed.
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=workspace.datasets) as staging:
        directory.rename(Path(staging, "removed"))
