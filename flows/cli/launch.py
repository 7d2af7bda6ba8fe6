"""Running a flow from the command line."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from subloc.core.settings import Settings
from subloc.core.settings_file import read_settings
from subloc.flows.servers.services import provide_prefect_api
from subloc.option_names import OPTION_NAMES
from subloc.storage.workspace import Workspace


def resolve_settings(
    config: Path | None, dataset: str | None, tools: Sequence[Path] = (), **overrides: Any
) -> Settings:
    """Return settings with an absolute dataset path. Invalid ones fail before Prefect starts."""
    settings = read_settings(config, tools, dataset=dataset, **overrides)
    if not settings.dataset:
        return settings
    from subloc.core.datasets.dataset import Dataset

    return settings.model_copy(update={"dataset": str(Dataset(settings.dataset).directory)})


def launch_flow(flow_name: str, **parameters: Any) -> None:
    """Run a flow of `subloc.flows.study` in this process."""
    # The flow reports its own progress, and `main` prints an error once.
    os.environ.setdefault("PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL", "CRITICAL")
    try:
        with provide_prefect_api(Workspace.from_environment()) as wait_for_server:
            from subloc.flows import study
            from subloc.flows.execution.progress import CONTROL_NAMES, flush_prefect_queues

            wait_for_server()
            try:
                with CONTROL_NAMES.set(OPTION_NAMES):
                    getattr(study, flow_name)(**parameters)
            finally:
                flush_prefect_queues()
    except KeyboardInterrupt:
        print("Interrupted. Run it again to resume from the cache.", file=sys.stderr, flush=True)
        os._exit(130)  # a normal exit would wait for the running tasks
