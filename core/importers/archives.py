"""Extraction of a zip archive's only file, for the readers that stream from a path."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from subloc.core.errors import InputError
from subloc.core.formats.input_file import ARCHIVE_ERRORS, open_only_member

MAX_EXTRACTED_BYTES = 20_000_000_000


@contextmanager
def extract_if_zipped(path: Path) -> Iterator[Path]:
    """Yield `path`, or a temporary copy of its only file if it is named `.zip`."""
    if path.suffix.lower() != ".zip":
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="subloc-") as directory:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_EXTRACTED_BYTES:
                    raise InputError(
                        f"{path.name} is over the limit of {MAX_EXTRACTED_BYTES // 10**9} GB, "
                        "unpacked."
                    )
                name, source = open_only_member(archive, path.name)
                with source, Path(directory, name).open("wb") as destination:
                    shutil.copyfileobj(source, destination)
        except (OSError, *ARCHIVE_ERRORS) as error:
            reason = getattr(error, "strerror", None) or error
            raise InputError(f"Cannot extract {path}: {reason}.") from error
        yield Path(directory, name)
