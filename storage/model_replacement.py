"""Saving a model under a name that may be in use, without losing the model that it replaces."""

import filecmp
import itertools
import shutil
import tempfile
from pathlib import Path

from filelock import FileLock

from subloc.core.formats.atomic_write import STAGING_PREFIX, check_writable, replace_file_atomically
from subloc.core.predictor.model import Model
from subloc.storage.models import write_model

LOCK_FILE = ".lock"


def save_model(path: Path, model: Model) -> str | None:
    """Write `model` to `path`, after copying a different model there to NAME.v1, NAME.v2, etc.

    Concurrent calls are serialized, and `path` is a complete model throughout.

    Returns:
        The new name of the replaced model, or None if `path` was unused or had identical bytes.

    Raises:
        InputError: If `path` is read-only.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=path.parent) as directory:
        write_model(new_path := Path(directory, path.name), model)
        with FileLock(path.parent / LOCK_FILE):
            if path.exists() and filecmp.cmp(path, new_path, shallow=False):
                return None
            check_writable(path)
            backup_name = _back_up_model(path) if path.exists() else None
            _copy_file(new_path, path)
    return backup_name


def _back_up_model(path: Path) -> str:
    """Return the name of a copy of `path`. An identical earlier copy is reused."""
    for version in itertools.count(1):
        backup_path = path.with_stem(f"{path.stem}.v{version}")
        if not backup_path.exists():
            _copy_file(path, backup_path)
            break
        if filecmp.cmp(path, backup_path, shallow=False):
            break
    return backup_path.stem


def _copy_file(source: Path, destination: Path) -> None:
    with source.open("rb") as reader, replace_file_atomically(destination) as writer:
        shutil.copyfileobj(reader, writer)
