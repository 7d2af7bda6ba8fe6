"""Labels that distinguish the runs in a list by what differs between them."""

import json
from collections import Counter
from typing import Any

import pandas as pd

from subloc.core.settings import PRESETS

DIGEST_LENGTH = 6


def list_run_differences(runs: pd.DataFrame, inputs: pd.DataFrame) -> dict[str, list[str]]:
    """Return, by run ID, phrases for the properties that distinguish each run from the others.

    Args:
        runs: Rows of `list_runs`.
        inputs: The `run_id`, `file` and `sha256` of the runs' input files.
    """
    runs = runs.set_index("run_id")
    differences: dict[str, list[str]] = {run_id: [] for run_id in runs.index}
    for column in ("dataset", "preset", "flow"):
        for run_id, value in runs[column].items() if runs[column].nunique() > 1 else ():
            differences[run_id].append(value)
    settings = {
        run_id: _format_settings(json.loads(text)) for run_id, text in runs["settings"].items()
    }
    for run_id, name, value in _find_minority_values(settings):
        preset = PRESETS.get(runs["preset"][run_id])
        preset_values = _format_settings(preset._asdict()) if preset else {}
        if runs["preset"].nunique() == 1 or preset_values.get(name) != value:
            differences[run_id].append(f"{name} {value}")
    for _, dataset_inputs in inputs.groupby(inputs["run_id"].map(runs["dataset"])):
        digests = {
            run_id: dict(zip(files["file"], files["sha256"].str[:DIGEST_LENGTH], strict=True))
            for run_id, files in dataset_inputs.groupby("run_id")
        }
        for run_id, file_name, digest in _find_minority_values(digests):
            differences[run_id].append(f"{file_name} {digest}")
    return differences


def format_run_labels(runs: pd.DataFrame, differences: dict[str, list[str]]) -> dict[str, str]:
    """Return each run's label. The differences come first, since a narrow selector truncates."""
    labels = {}
    for run in runs.itertuples():
        phrases = [*([] if run.status == "finished" else [run.status]), *differences[run.run_id]]
        labels[run.run_id] = f"{', '.join(phrases) or f'{run.preset} {run.flow}'} · {run.run_id}"
    return labels


def _format_settings(settings: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """Return each setting as text, by its dotted name. `dataset` and `preset` are omitted."""
    formatted: dict[str, str] = {}
    for name, value in settings.items():
        if isinstance(value, dict):
            formatted |= _format_settings(value, f"{prefix}{name}.")
        elif isinstance(value, list):
            formatted[prefix + name] = "+".join(map(str, value)) or "none"
        elif prefix + name not in ("dataset", "preset"):
            formatted[prefix + name] = "unset" if value is None else json.dumps(value).strip('"')
    return formatted


def _find_minority_values(records: dict[str, dict[str, str]]) -> list[tuple[str, str, str]]:
    """Return (record ID, name, value) for each value that at most half of the records have.

    Records that lack a name are not counted for it.
    """
    name_counts = Counter(name for record in records.values() for name in record)
    value_counts = Counter(item for record in records.values() for item in record.items())
    return [
        (record_id, name, value)
        for record_id, record in records.items()
        for name, value in record.items()
        if 2 * value_counts[name, value] <= name_counts[name]
    ]
