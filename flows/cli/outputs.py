"""The destinations and formats of the files that `subloc predict` writes."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal, cast, get_args

from subloc.core.errors import InputError
from subloc.core.formats.atomic_write import check_writable, replace_file_atomically
from subloc.storage.exports.tables import Format

FORMATS = get_args(Format)


@dataclass(frozen=True)
class OutputOptions:
    table_path: Path | None
    """None for standard output."""
    requested_format: Format | None
    layout: Literal["standard", "appended", "deeploc"]
    enrichment_path: Path | None
    report_path: Path | None

    @property
    def table_format(self) -> Format:
        default: Format = "csv" if self.layout == "deeploc" else "tsv"
        return self.requested_format or infer_format(self.table_path, default)

    def validate(self, input_paths: Sequence[str]) -> None:
        """Raise InputError if an output cannot be written, or would replace an input."""
        for path in (None if self.requested_format else self.table_path, self.enrichment_path):
            if (suffix := _get_suffix(path)) not in ("", "txt", *FORMATS):
                raise InputError(f"Cannot write .{suffix}; the formats are tsv, csv and xlsx.")
        suffix = _get_suffix(self.table_path)
        if suffix in FORMATS and suffix != self.table_format:
            raise InputError(
                f"--format {self.table_format} does not fit the name {self.table_path}."
            )
        if self.table_format == "xlsx" and not self.table_path and sys.stdout.isatty():
            raise InputError("xlsx is not text. Name a file with --output.")
        used_paths = {os.path.realpath(path) for path in input_paths}
        for path in filter(None, (self.table_path, self.enrichment_path, self.report_path)):
            if (target := os.path.realpath(path)) in used_paths:
                raise InputError(f"{path} is named twice, and would be overwritten.")
            if not Path(target).parent.is_dir() or path.is_dir():
                raise InputError(
                    f"Cannot write {path}: it is a directory, or its directory is missing."
                )
            check_writable(path)
            used_paths.add(target)


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[bytes]]:
    """Yield a stream to `path`, or standard output if it is None."""
    if path is None:
        yield sys.stdout.buffer
    elif path.exists() and not path.is_file():  # such as /dev/null or a pipe
        with path.open("wb") as stream:
            yield stream
    else:
        with replace_file_atomically(path) as stream:
            yield stream


def infer_format(path: Path | None, default: Format = "tsv") -> Format:
    suffix = _get_suffix(path)
    return cast(Format, suffix) if suffix in FORMATS else default


def _get_suffix(path: Path | None) -> str:
    return path.suffix.lower().removeprefix(".") if path else ""
