"""The context of a flow run: its settings, dataset, recorder and executor."""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import pandas as pd
from prefect.artifacts import create_link_artifact, create_table_artifact
from prefect.runtime import flow_run

from subloc.core.datasets.dataset import Dataset
from subloc.core.features.engines import require_engine, resolve_functional_engine
from subloc.core.features.feature_sets import select_primary_feature_set
from subloc.core.formats.input_file import InputFile
from subloc.core.importers.report import ImportReport
from subloc.core.settings import Settings
from subloc.flows.execution.cache_keys import SCIENTIFIC_PACKAGES, get_package_versions
from subloc.flows.execution.code_digests import compute_module_digest
from subloc.flows.execution.executor import Executor, open_executor
from subloc.flows.execution.progress import log_message
from subloc.flows.servers.processes import DASHBOARD_PORT, HOST
from subloc.storage.dataset_catalog import find_dataset
from subloc.storage.recorder import Recorder
from subloc.storage.run_reader import RunReader
from subloc.storage.workspace import Workspace

DASHBOARD_PAGES = {
    "embedding": "maps",
    "selection": "features",
    "baselines": "baselines",
    "audit": "audit",
}
"""The dashboard page that each flow links to. Other flows link to the overview."""


@dataclass(frozen=True)
class Run:
    settings: Settings
    dataset: Dataset
    recorder: Recorder
    executor: Executor

    @property
    def widest_feature_set(self) -> str:
        return select_primary_feature_set(self.dataset, self.settings.features)

    def record_input_file(self, input_file: InputFile, report: ImportReport) -> None:
        """Record the provenance and the import report of a file that is not in the dataset."""
        self.recorder.add_rows("inputs", pd.DataFrame([input_file.get_provenance()]))
        self.recorder.add_rows("import_report", report.to_table())
        for line in report.format_lines():
            log_message(line)

    def record_skipped_cells(self, skipped_cells: pd.DataFrame) -> None:
        """Record and log a table from `Dataset.get_skipped_cells`."""
        self.recorder.add_rows("left_out", skipped_cells)
        for file, reason, cell_count, examples in skipped_cells.itertuples(index=False):
            log_message(f"{file}: {cell_count:,} entries skipped ({reason}), such as {examples}.")


@contextmanager
def start_run(flow_name: str, settings: Settings, model_name: str = "") -> Iterator[Run]:
    """Yield a recorded run. `model_name` is that of the predictor that it trains, if any."""
    workspace = Workspace.from_environment()
    if settings.dataset:
        directory = find_dataset(workspace, settings.dataset)
        settings = settings.model_copy(update={"dataset": str(directory)})
    dataset = Dataset(settings.dataset)
    require_engine("network.engine", settings.network.engine)
    # The stored settings and the cache keys have the resolved engine, never `auto`.
    functional = resolve_functional_engine(settings.functional)
    settings = settings.model_copy(update={"functional": functional})
    # Cache the sources now, so that an edit during the run does not change its keys.
    compute_module_digest("subloc.flows.study")
    with (
        Recorder(workspace, flow_name, dataset.name, settings, flow_run.id) as recorder,
        open_executor(settings, recorder) as executor,
    ):
        log_message(
            f"Run {recorder.run_id}: {flow_name} on {dataset.name}, preset {settings.preset}"
        )
        _publish_dashboard_link(recorder, flow_name, model_name)
        _record_provenance(recorder, dataset)
        yield Run(settings, dataset, recorder, executor)
    _publish_summary(recorder, executor)


def _publish_dashboard_link(recorder: Recorder, flow_name: str, model_name: str) -> None:
    base_url = recorder.workspace.get_server_url("dashboard") or f"http://{HOST}:{DASHBOARD_PORT}"
    if model_name:
        page = f"model?model={model_name}"
    else:
        page = f"{DASHBOARD_PAGES.get(flow_name, 'overview')}?run={recorder.run_id}"
    create_link_artifact(
        f"{base_url}/{page}", "Open this run in the dashboard", description="Dashboard"
    )


def _record_provenance(recorder: Recorder, dataset: Dataset) -> None:
    files = [(dataset.files[part].name, digest) for part, digest in dataset.digests.items()]
    recorder.add_rows("inputs", pd.DataFrame(files, columns=["file", "sha256"]))
    recorder.add_rows("import_report", dataset.read_import_report())
    versions = get_package_versions(("subloc", "prefect", "duckdb", *SCIENTIFIC_PACKAGES))
    packages = [("python", platform.python_version()), *versions.items()]
    recorder.add_rows("packages", pd.DataFrame(packages, columns=["package", "version"]))


def _publish_summary(recorder: Recorder, executor: Executor) -> None:
    summary = (
        f"Finished: {executor.computed_count} tasks computed, "
        f"{executor.cached_count} taken from the cache."
    )
    log_message(summary)
    executor.progress_artifact.set_progress("Finished", 1)
    workspace, run_id = recorder.workspace, recorder.run_id
    scores = RunReader(workspace, run_id).get_summary() if recorder.is_committed else pd.DataFrame()
    rows = scores.round(3).astype("string").fillna("").to_dict("records")
    create_table_artifact(rows or [{"run": run_id}], description=summary)
    if not recorder.is_committed:
        log_message(
            f"Another process has locked {workspace.database}. "
            "The results are queued, and will be committed after it closes the file."
        )
