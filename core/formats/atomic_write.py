"""Atomic creation of files and directories: the result appears completely or not at all.

A writer holds the lock LOCK_NAME in its staging directory, and OWNER_MARKER_NAME exists only while
it does. A marker next to a free lock therefore means that the writer was killed.
"""

import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from subloc.core.errors import InputError, SublocError

STAGING_PREFIX = ".partial-"
LOCK_NAME, OWNER_MARKER_NAME = "subloc.lock", "subloc.owned"
MAX_UNOWNED_AGE_SECONDS = 24 * 3600
"""For a staging directory without a marker, whose writer cannot be checked."""
ANY_WRITE_BIT = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@contextmanager
def stage_path(destination: Path) -> Iterator[Path]:
    """Yield an unused path, which is renamed to `destination` if the block raises no error.

    The caller creates a file or a directory there. It is on the same file system as `destination`.
    An error that names the staged path is changed to name `destination`.
    """
    from filelock import FileLock  # it imports asyncio, which a command that only prints skips

    parent = destination.absolute().parent
    parent.mkdir(parents=True, exist_ok=True)
    delete_abandoned_staging(parent)
    staged_path = None
    try:
        with (
            tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=parent) as directory,
            FileLock(Path(directory, LOCK_NAME)),
        ):
            (marker := Path(directory, OWNER_MARKER_NAME)).touch()
            try:
                yield (staged_path := Path(directory, "staged"))
                staged_path.replace(destination.absolute())
            finally:
                marker.unlink(missing_ok=True)
    except OSError as error:
        if error.errno and (error.filename is None or STAGING_PREFIX in str(error.filename)):
            raise OSError(error.errno, error.strerror, str(destination)) from error
        raise
    except SublocError as error:
        if staged_path:
            error.args = (str(error).replace(str(staged_path), str(destination)),)
        raise


@contextmanager
def create_directory_atomically(directory: Path) -> Iterator[Path]:
    """Yield an empty staging directory that becomes `directory`, or a symlink's target.

    Raises:
        InputError: If `directory` exists and is not an empty directory.
    """
    if directory.exists() and not (directory.is_dir() and not any(directory.iterdir())):
        raise InputError(f"{directory} already exists. Choose another name, or remove it first.")
    with stage_path(directory.resolve()) as staged_directory:
        staged_directory.mkdir()
        yield staged_directory


@contextmanager
def replace_file_atomically(path: Path) -> Iterator[IO[bytes]]:
    """Yield a binary stream whose contents replace the file at `path`, or a symlink's target.

    The file keeps its permissions.

    Raises:
        InputError: If the file is read-only.
    """
    check_writable(target := path.resolve())
    with stage_path(target) as staged_file, staged_file.open("wb") as stream:
        if target.exists():
            shutil.copymode(target, staged_file)
        yield stream


def check_writable(path: Path) -> None:
    """Raise InputError if `path` is read-only, which would not prevent a rename over it."""
    if path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & ANY_WRITE_BIT):
        raise InputError(f"{path} is read-only. Choose another name, or make it writable.")


def delete_abandoned_staging(directory: Path, *, include_unowned: bool = False) -> None:
    """Delete the staging directories in `directory` whose writer was killed.

    `include_unowned` adds those without a marker that are older than MAX_UNOWNED_AGE_SECONDS.
    """
    for staging_directory in directory.glob(f"{STAGING_PREFIX}*/"):
        with suppress(OSError):  # it is locked, read-only, or was just removed by its writer
            if _is_abandoned(staging_directory, include_unowned):
                shutil.rmtree(staging_directory)


def _is_abandoned(staging_directory: Path, include_unowned: bool) -> bool:
    from filelock import FileLock

    if (marker := staging_directory / OWNER_MARKER_NAME).exists():
        with FileLock(staging_directory / LOCK_NAME, blocking=False):
            return marker.exists()
    if not include_unowned:
        return False
    paths = (staging_directory, *staging_directory.rglob("*"))
    return time.time() - max(path.lstat().st_mtime for path in paths) > MAX_UNOWNED_AGE_SECONDS
