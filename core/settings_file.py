"""Loading of settings from a TOML file and keyword overrides."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from subloc.core.datasets.registry import BUNDLED_DATASETS
from subloc.core.errors import InputError
from subloc.core.settings import FrozenSettings, Settings


def read_settings(
    config_path: Path | None = None, tools: Sequence[Path] = (), **overrides: Any
) -> Settings:
    """Return a study's settings, with `tools` appended to `baselines.tools`.

    A relative path in the file is resolved against the file's directory.
    """
    settings = merge_settings(Settings, config_path, **overrides)
    config_directory = config_path.parent if config_path else Path()
    configured = [config_directory / Path(tool).expanduser() for tool in settings.baselines.tools]
    tool_paths = tuple(str(path.absolute()) for path in (*configured, *tools))
    updates: dict[str, Any] = {
        "baselines": settings.baselines.model_copy(update={"tools": tool_paths})
    }
    if settings.dataset and overrides.get("dataset") is None:
        directory = config_directory / Path(settings.dataset).expanduser()
        if settings.dataset in BUNDLED_DATASETS and not directory.is_dir():
            directory = BUNDLED_DATASETS[settings.dataset].directory
        updates["dataset"] = str(directory)
    return settings.model_copy(update=updates)


def merge_settings[SettingsT: FrozenSettings](
    settings_class: type[SettingsT], config_path: Path | None, **overrides: Any
) -> SettingsT:
    """Return the file's settings, updated with the `overrides` that are not None."""
    explicit = {name: value for name, value in overrides.items() if value is not None}
    try:
        return settings_class(**_read_toml(config_path) | explicit)
    except ValidationError as error:
        reason = _format_validation_error(settings_class, error.errors()[0])
        raise InputError(f"Invalid setting: {reason}.") from error


def _read_toml(path: Path | None) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig")) if path else {}
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    except ValueError as error:
        raise InputError(f"{path} is not a UTF-8 TOML file: {error}.") from error


def _format_validation_error(settings_class: type[FrozenSettings], details: Any) -> str:
    keys = [key for key in details["loc"] if isinstance(key, str)]
    if not keys:
        return str(details["ctx"]["error"])
    dotted_key = ".".join(keys)
    if details["type"] == "extra_forbidden":
        section: Any = settings_class
        if len(keys) > 1:
            section = settings_class.model_fields[keys[0]].annotation
        # No backticks: an interface would replace a key such as `labels` with its own control.
        return f"unknown key {dotted_key!r}; choose from {', '.join(section.model_fields)}"
    return f"{dotted_key} = {details['input']!r}: {details['msg']}"
