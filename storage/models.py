"""Model files: finding, reading and writing the zip archives that docs/schema.md describes."""

import io
import json
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any

from subloc.core.errors import InputError, StorageError
from subloc.core.formats.atomic_write import replace_file_atomically
from subloc.core.predictor.model import Model
from subloc.storage.array_files import StoredParts, get_part_suffix, read_part, write_part
from subloc.storage.model_format import VECTORS_PART, decode_model, encode_model
from subloc.storage.workspace import Workspace

MODEL_FORMAT = 1
SUFFIX = ".subloc"
DEFAULT, BUNDLED, PAPER = "default", "bundled", "paper"
BUNDLED_MODEL = Path(__file__).resolve().with_name(f"human{SUFFIX}")
MAX_UNPACKED_BYTES = 4_000_000_000
ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    NotImplementedError,
)


def list_models(workspace: Workspace) -> dict[str, Path]:
    """Return each model's file by its name, with the default first."""
    trained = {path.stem: path for path in sorted(workspace.models.glob(f"*{SUFFIX}"))}
    default = {DEFAULT: trained[DEFAULT]} if DEFAULT in trained else {}
    return default | {BUNDLED: BUNDLED_MODEL} | trained


def find_model(
    name: str | None = None, workspace: Workspace | None = None, *, device: str = "auto"
) -> Model:
    """Open a trained model.

    Args:
        name: A model's name in the workspace, `bundled`, or the path of a `.subloc` file. None
            selects the workspace's default model, or else the bundled one.
        workspace: None selects the one that `SUBLOC_HOME` names.
        device: PyTorch's device for new sequences, as in the setting `device`.

    Returns:
        The model, for `Predictor.of`. Its arrays are read on first use.

    Raises:
        InputError: If there is no such model.
        StorageError: If the file is damaged, or has a newer format.
    """
    paths = list_models(workspace or Workspace.from_environment())
    if name is None or name == DEFAULT:
        name = next(iter(paths))
    if name in paths:
        return read_model(paths[name], name, device)
    if name.endswith(SUFFIX) and Path(name).is_file():
        return read_model(Path(name), Path(name).stem, device)
    raise InputError(f"There is no model {name!r}; choose from {', '.join([*paths, PAPER])}.")


def get_model_path(workspace: Workspace, name: str | None) -> Path:
    """Validate `name`, and return the model's path. A model with no name is the default."""
    is_reserved = name and name.lower() in (DEFAULT, BUNDLED, PAPER)
    if name and (is_reserved or not re.fullmatch(r"\w[\w.-]{0,63}", name)):
        raise InputError(
            f"A model cannot be named {name!r}. Use up to 64 letters, digits, dots and dashes, "
            f"and not {DEFAULT}, {BUNDLED} or {PAPER}."
        )
    return workspace.models / f"{name or DEFAULT}{SUFFIX}"


def write_model(path: Path, model: Model) -> None:
    """Write `model` atomically. The bundled model omits the vectors that its dataset stores."""
    parts = encode_model(model)
    if path == BUNDLED_MODEL:
        del parts[VECTORS_PART]
    with replace_file_atomically(path) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr(zipfile.ZipInfo("model.json"), json.dumps({"format": MODEL_FORMAT}))
        for name, part in parts.items():
            write_part(buffer := io.BytesIO(), part)
            compression = zipfile.ZIP_STORED if name == VECTORS_PART else zipfile.ZIP_DEFLATED
            member = zipfile.ZipInfo(name + get_part_suffix(part))
            archive.writestr(member, buffer.getvalue(), compression)


def read_model(path: Path, name: str, device: str = "auto") -> Model:
    remedy = "Install subloc again." if path == BUNDLED_MODEL else "Train it again."
    damage_message = f"The model {path} is damaged. {remedy}"
    try:
        # The archive stays open, so that replacing the file cannot mix the parts of two models.
        archive = zipfile.ZipFile(path)
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise StorageError(f"{path} is over the limit of 4 GB, unpacked.")
        version = json.loads(archive.read("model.json"))["format"]
    except ARCHIVE_ERRORS as error:
        raise StorageError(damage_message) from error
    if version != MODEL_FORMAT:
        raise StorageError(
            f"{path} has format {version!r}, and this subloc reads {MODEL_FORMAT}. Upgrade subloc."
        )

    def read_member(file_name: str) -> Any:
        try:
            if file_name in archive.namelist():
                return read_part(io.BytesIO(archive.read(file_name)), file_name)
            return _read_bundled_vectors(model)
        except (*ARCHIVE_ERRORS, OSError) as error:
            raise StorageError(damage_message) from error

    parts = StoredParts([*archive.namelist(), f"{VECTORS_PART}.parquet"], read_member)
    model = decode_model(parts, name, device)
    return model


def _read_bundled_vectors(model: Model) -> Any:
    from subloc.core.datasets.dataset import Dataset
    from subloc.core.datasets.registry import BUNDLED_DATASETS
    from subloc.core.features.sequence_vectors import read_stored_tables

    dataset = Dataset(BUNDLED_DATASETS[model.metadata.dataset].directory)
    return next(read_stored_tables(dataset, model.metadata.checkpoint))
