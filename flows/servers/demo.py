"""Export of a directory that a host can serve: the dashboard, a model and a snapshot of runs."""

import shutil
import sys
from collections.abc import Sequence
from importlib.metadata import requires, version
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli_w
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from subloc.core.datasets.registry import HUMAN
from subloc.core.errors import InputError
from subloc.core.formats.atomic_write import create_directory_atomically
from subloc.core.predictor.model import Model
from subloc.core.version import VERSION
from subloc.flows.servers.services import STREAMLIT_OPTIONS
from subloc.storage.exports.snapshot import write_snapshot
from subloc.storage.models import BUNDLED_MODEL, write_model
from subloc.storage.workspace import Workspace

MAX_BYTES = 100_000_000
DASHBOARD_PACKAGES = (
    "biopython",
    "charset-normalizer",
    "duckdb",
    "filelock",
    "huggingface-hub",
    "jinja2",
    "lazy-loader",
    "numpy",
    "obonet",
    "openpyxl",
    "pandas",
    "plotly",
    "pyarrow",
    "pydantic",
    "python-calamine",
    "pyopal",
    "scipy",
    "streamlit",
    "tomli-w",
    "torch",
    "transformers",
)
"""The distributions that the dashboard imports. A test checks them against the import graph."""
REFERENCE_FILE_NAMES = ("aliases.tsv.gz", "more_aliases.tsv.gz")
"""The files of the human dataset that the resolution of identifiers reads."""
GPU_PACKAGE_PREFIXES = ("nvidia-", "cuda-", "triton")
CPU_TORCH_URL = "https://download.pytorch.org/whl/cpu/torch/"
HOSTED_STREAMLIT_OPTIONS = {
    "server.maxUploadSize": 5,
    "server.maxMessageSize": 40,
    "client.showErrorDetails": "none",
}


def export_demo(
    workspace: Workspace, run_ids: Sequence[str], model: Model, output_directory: Path
) -> int:
    """Atomically create the demo in `output_directory`, and return its size in bytes.

    Raises:
        InputError: If the model's checkpoint is a local path, a run is unknown or unfinished,
            `output_directory` is not empty, or the size exceeds MAX_BYTES.
    """
    checkpoint = model.inference.language_model.checkpoint
    if Path(checkpoint).is_absolute():
        raise InputError(
            f"A host cannot download the model's checkpoint: {checkpoint} is a local directory."
        )
    with create_directory_atomically(output_directory) as directory:
        _copy_package(directory / "subloc", model)
        write_snapshot(workspace, run_ids, Workspace(directory / "workspace"))
        _write_deployment_files(directory, checkpoint)
        byte_count = sum(path.stat().st_size for path in directory.rglob("*") if path.is_file())
        if byte_count > MAX_BYTES:
            raise InputError(
                f"The demo would take {byte_count // 10**6} MB, over the limit of "
                f"{MAX_BYTES // 10**6} MB. Choose fewer runs."
            )
    return byte_count


def format_requirements() -> str:
    """Return a requirements.txt with the installed DASHBOARD_PACKAGES and their dependencies."""
    versions: dict[str, str] = {}
    pending = [Requirement(name) for name in DASHBOARD_PACKAGES]
    while pending:
        requirement = pending.pop()
        name = canonicalize_name(requirement.name)
        if name not in versions and not name.startswith(GPU_PACKAGE_PREFIXES):
            versions[name] = version(name).partition("+")[0]
            pending += _list_dependencies(requirement)
    versions["torch"] += "+cpu"
    pins = (f"{name}=={versions[name]}\n" for name in sorted(versions))
    return "".join([f"--find-links {CPU_TORCH_URL}\n", *pins])


def format_streamlit_config() -> str:
    """Return the hosted dashboard's config.toml."""
    config: dict[str, Any] = {}
    for dotted_name, value in (STREAMLIT_OPTIONS | HOSTED_STREAMLIT_OPTIONS).items():
        *section_names, key = dotted_name.split(".")
        section = config
        for section_name in section_names:
            section = section.setdefault(section_name, {})
        section[key] = value
    return tomli_w.dumps(config)


def _copy_package(package_directory: Path, model: Model) -> None:
    """Copy subloc without its flows and most of its dataset, with `model` as the bundled one."""
    ignore = shutil.ignore_patterns(
        "__pycache__", "flows", HUMAN.directory.name, BUNDLED_MODEL.name
    )
    shutil.copytree(str(files("subloc")), package_directory, ignore=ignore)
    dataset_directory = package_directory / "core" / "datasets" / HUMAN.directory.name
    dataset_directory.mkdir()
    for name in REFERENCE_FILE_NAMES:
        shutil.copyfile(HUMAN.directory / name, dataset_directory / name)
    write_model(package_directory / "storage" / BUNDLED_MODEL.name, model)


def _write_deployment_files(directory: Path, checkpoint: str) -> None:
    python_version = f"{sys.version_info.major}.{sys.version_info.minor}"
    fields = {"python": python_version, "checkpoint": checkpoint, "version": VERSION}
    for name in ("streamlit_app.py", "Dockerfile", "README.md"):
        text = (files(__package__) / "demo_files" / name).read_text(encoding="utf-8")
        (directory / name).write_text(text if name.endswith(".py") else text.format(**fields))
    shutil.copyfile(HUMAN.directory / "README.md", directory / "CREDITS.md")
    (directory / "requirements.txt").write_text(format_requirements())
    (directory / "packages.txt").write_text("build-essential\n")  # pip compiles pyopal
    (directory / ".streamlit").mkdir()
    (directory / ".streamlit" / "config.toml").write_text(format_streamlit_config())


def _list_dependencies(requirement: Requirement) -> list[Requirement]:
    """Return the direct dependencies of `requirement` that apply here, with its extras."""
    environments = [{"extra": extra} for extra in ("", *requirement.extras)]
    return [
        dependency
        for dependency in map(Requirement, requires(requirement.name) or [])
        if not dependency.marker or any(map(dependency.marker.evaluate, environments))
    ]
