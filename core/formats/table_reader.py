"""The table reader: the cells of delimited text, a workbook or a Parquet file."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from subloc.core.errors import InputError
from subloc.core.formats.input_file import MAX_FILE_BYTES, InputFile

SEPARATORS = "\t,;| "
MAX_ROWS, MAX_CELLS = 5_000_000, 50_000_000
MAX_HEADER_LINE = 50
LEGEND_SHEET = re.compile(r"legend|read ?me|^info|^notes?$|description|contents", re.IGNORECASE)


def split_lines(lines: Sequence[str], separator: str) -> list[list[str]]:
    """Return the stripped cells of each line, for choosing a separator from a sample."""
    rows = (
        csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True) for line in lines
    )
    return [[cell.strip() for cell in next(row, [])] for row in rows]


def parse_delimited(
    text: str, file_name: str, separator: str, skipped_lines: int = 0, width: int | None = None
) -> pd.DataFrame:
    """Return every cell as text, by line number. No row may exceed `width`, or else the first."""
    try:
        cells = pd.read_csv(
            io.StringIO(text.split("\n", skipped_lines)[-1]),
            sep=separator,
            header=None,
            names=range(width) if width else None,
            dtype=str,
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        reason = re.sub(
            r"(?<=line )\d+", lambda line: str(int(line[0]) + skipped_lines), str(error)
        )
        raise InputError(
            f"{file_name} has a row that does not fit its header: "
            f"{reason.split(': ')[-1].strip()}. Quote any cell that contains the separator."
        ) from error
    cells.index = cells.index + skipped_lines + 1
    for column in cells if '"' in text else ():
        if (spans_rows := cells[column].str.contains(f"\n.*{re.escape(separator)}")).any():
            raise InputError(
                f"{file_name}, line {spans_rows.idxmax()}: a quotation mark opens a cell that runs "
                "over the next rows. Remove it."
            )
    return cells


def read_table(path: Path, required: Sequence[str], optional: Sequence[str] = ()) -> pd.DataFrame:
    """Return the named columns as stripped text, indexed by line number, without empty rows.

    The header is the first line that has every `required` name, under any separator and in any
    letter case. A missing `optional` column is returned empty.
    """
    text = InputFile.from_path(path).decode_text()
    header_index, separator, header = _find_named_header(text, path.name, required)
    names = [*required, *optional]
    if duplicates := [name for name in names if header.count(name) > 1]:
        raise InputError(f"{path.name} has two columns named `{duplicates[0]}`.")
    cells = parse_delimited(text, path.name, separator, header_index)
    table = pd.DataFrame(
        {name: cells[header.index(name)].str.strip() if name in header else "" for name in names}
    ).iloc[1:]
    is_repeated_header = table[required[0]].str.lower() == required[0]  # of concatenated files
    return table[(table != "").any(axis=1) & ~is_repeated_header]


def list_worksheets(input_file: InputFile) -> list[str]:
    """Return the names of a workbook's visible sheets."""
    sheets = _open_workbook(input_file).sheets_metadata
    return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]


def read_worksheets(input_file: InputFile) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield the name and cells of the chosen sheet, or else of each visible one, legends last."""
    workbook, chosen = _open_workbook(input_file), (input_file.sheet_name or "").strip().casefold()
    names = sorted(list_worksheets(input_file), key=lambda name: bool(LEGEND_SHEET.search(name)))
    if chosen and not (
        names := [n for n in workbook.sheet_names if n.strip().casefold() == chosen]
    ):
        raise InputError(
            f"{input_file.name} has no sheet {input_file.sheet_name!r}; it has "
            f"{', '.join(workbook.sheet_names)}."
        )
    for name in names:
        try:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        except CalamineError as error:
            raise InputError(f"{input_file.name} is not a readable workbook: {error}.") from error
        check_table_size(input_file, sheet.height, sheet.width)
        first_row = (sheet.start or (0, 0))[0] + 1
        rows = [list(map(_convert_cell, row)) for row in sheet.to_python(preserve_errors=True)]
        yield name, pd.DataFrame(rows, range(first_row, first_row + len(rows)), dtype=object)


def read_parquet(input_file: InputFile) -> pd.DataFrame:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        file = pq.ParquetFile(pa.BufferReader(input_file.content))
        check_table_size(input_file, file.metadata.num_rows, file.metadata.num_columns)
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        _check_unpacked_size(input_file, sum(group.total_byte_size for group in groups))
        return file.read().to_pandas(ignore_metadata=True, integer_object_nulls=True)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{input_file.name} is not a readable Parquet file: {error}") from error


def check_table_size(input_file: InputFile, row_count: int, column_count: int) -> None:
    max_cells = min(MAX_CELLS, input_file.max_bytes // 5)
    max_rows = min(MAX_ROWS, max_cells)
    if row_count > max_rows or row_count * column_count > max_cells:
        raise InputError(
            f"{input_file.name} is over the limit of {max_rows:,} rows or {max_cells:,} cells."
        )


def _check_unpacked_size(input_file: InputFile, byte_count: int) -> None:
    if byte_count > (limit := min(10 * input_file.max_bytes, MAX_FILE_BYTES)):
        raise InputError(f"{input_file.name} is over the limit of {limit // 10**6:,} MB, unpacked.")


def _open_workbook(input_file: InputFile) -> CalamineWorkbook:
    try:
        if input_file.content.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(input_file.content)) as archive:
                _check_unpacked_size(input_file, sum(part.file_size for part in archive.infolist()))
        return CalamineWorkbook.from_filelike(io.BytesIO(input_file.content))
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{input_file.name} is not a readable workbook: {error}.") from error


def _convert_cell(cell: Any) -> Any:
    if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53:
        return int(cell)  # a workbook stores every number as a float
    return cell.value if isinstance(cell, CellError) else cell


def _find_named_header(
    text: str, file_name: str, required: Sequence[str]
) -> tuple[int, str, list[str]]:
    for index, line in enumerate(text[:100_000].split("\n")[:MAX_HEADER_LINE]):
        for separator in SEPARATORS:
            [cells] = split_lines([line], separator)
            names = [re.sub(r"[\s-]+", "_", cell.lstrip("# ").lower()) for cell in cells]
            if set(required) <= set(names):
                return index, separator, names
    raise InputError(f"{file_name} needs a header with the columns {', '.join(required)}.")
