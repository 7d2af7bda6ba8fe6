"""Streaming reads of delimited files that are too large to load into memory."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from pyarrow import csv

from subloc.core.errors import InputError

MAX_LINES = 100_000_000
PREFIX_BYTES = 100_000
BLOCK_BYTES = 2**23


def read_prefix(path: Path) -> str:
    """Return the first `PREFIX_BYTES` of the decompressed file, for format detection."""
    try:
        with gzip.open(path) if _is_gzip(path) else path.open("rb") as stream:
            return stream.read(PREFIX_BYTES).decode("utf-8-sig", errors="replace")
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path}: {reason}.") from error


def read_batches(
    path: Path, separator: str, name_by_index: dict[int, str], skip_rows: int
) -> Iterator[pa.Table]:
    """Yield batches of the columns in `name_by_index`: `score` as integers, the others as text."""
    column_types = {
        f"f{index}": pa.int32() if name == "score" else pa.string()
        for index, name in name_by_index.items()
    }
    line_count = 0
    try:
        for batch in csv.open_csv(
            pa.input_stream(str(path), "gzip" if _is_gzip(path) else None),
            csv.ReadOptions(
                skip_rows=skip_rows, autogenerate_column_names=True, block_size=BLOCK_BYTES
            ),
            csv.ParseOptions(
                delimiter=separator, quote_char=False, invalid_row_handler=_handle_invalid_row
            ),
            csv.ConvertOptions(include_columns=list(column_types), column_types=column_types),
        ):
            line_count += len(batch)
            if line_count > MAX_LINES:
                raise InputError(f"{path.name} is over the limit of {MAX_LINES:,} lines.")
            yield pa.table(batch.columns, names=list(name_by_index.values()))
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path.name} is corrupt or truncated: {str(error)[:200]}") from error


def _is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _handle_invalid_row(row: csv.InvalidRow) -> str:
    return "error" if row.text.strip() else "skip"
