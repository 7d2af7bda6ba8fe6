"""Serialization of tables as TSV, CSV or xlsx, in which text never runs as a formula."""

import io
import re
from collections.abc import Iterable
from datetime import date, time
from math import isinf
from numbers import Real
from typing import IO, Any, Literal

import pandas as pd

from subloc.core.errors import InputError
from subloc.core.formats.cell_values import NUMBER
from subloc.core.formats.list_cells import join_list_cells

Format = Literal["tsv", "csv", "xlsx"]
P_VALUES = ("p_value", "corrected_p")
XLSX_MAX_ROWS, XLSX_MAX_COLUMNS, XLSX_MAX_CELL_LENGTH = 1_048_576, 16_384, 32_767


def format_tsv(table: pd.DataFrame) -> str:
    return _format_delimited(table, "\t", has_header=True)


def serialize_table(table: pd.DataFrame, file_format: Format) -> bytes:
    write_table([table], stream := io.BytesIO(), file_format)
    return stream.getvalue()


def write_table(batches: Iterable[pd.DataFrame], stream: IO[bytes], file_format: Format) -> None:
    """Write one table from batches of its rows. Text formats are flushed after each batch."""
    if file_format == "xlsx":
        _write_workbook(batches, stream)
        return
    separator = "," if file_format == "csv" else "\t"
    for index, batch in enumerate(batches):
        stream.write(_format_delimited(batch, separator, has_header=not index).encode())
        stream.flush()


def check_xlsx_size(row_count: int, column_count: int = 1) -> None:
    """Raise InputError if a worksheet cannot hold the rows and their header."""
    if row_count >= XLSX_MAX_ROWS or column_count > XLSX_MAX_COLUMNS:
        raise InputError(
            f"xlsx holds at most {XLSX_MAX_ROWS - 1:,} rows and {XLSX_MAX_COLUMNS:,} columns. Use "
            "TSV or CSV."
        )


def _format_delimited(table: pd.DataFrame, separator: str, *, has_header: bool) -> str:
    escaped = join_list_cells(table).reset_index(drop=True)
    for index, (name, column) in enumerate(escaped.items()):
        if not pd.api.types.is_numeric_dtype(column):
            escaped.isetitem(index, _escape_formulas(column).array)
        elif name in P_VALUES:
            escaped.isetitem(index, column.map("{:.3g}".format).array)
    header = has_header and _escape_formulas(table.columns.to_series()).tolist()
    return escaped.to_csv(
        sep=separator, index=False, header=header, float_format="%.4f", lineterminator="\n"
    )


def _escape_formulas(cells: pd.Series) -> pd.Series:
    """Return single-line text, with an apostrophe before what a spreadsheet would evaluate."""
    text = cells.astype("string").str.replace(r"[\t\r\n]", " ", regex=True)
    is_number = text.str.fullmatch(rf"(?i){NUMBER.pattern}|-inf|[-+/ ]+", na=False)
    return text.mask(text.str.match(r"\s*[=+@-].", na=False) & ~is_number, "'" + text)


def _write_workbook(batches: Iterable[pd.DataFrame], stream: IO[bytes]) -> None:
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    table = join_list_cells(pd.concat(batches))
    check_xlsx_size(*table.shape)
    workbook = openpyxl.Workbook(write_only=True)
    worksheet = workbook.create_sheet("subloc")

    def convert_cell(value: Any) -> Any:
        if pd.isna(value) is True:
            return None
        is_finite_number = isinstance(value, Real) and not isinf(value)
        if is_finite_number or (
            isinstance(value, date | time) and not getattr(value, "tzinfo", None)
        ):
            return value
        text = ILLEGAL_CHARACTERS_RE.sub(" ", str(value))
        if len(text) > XLSX_MAX_CELL_LENGTH:
            raise InputError(f"xlsx cannot hold a cell of {len(text):,} characters. Use TSV.")
        if not re.match("[=#]", text):
            return text or None
        cell = WriteOnlyCell(worksheet, text)
        cell.data_type = "s"  # openpyxl would infer a formula or an error code
        return cell

    # Convert before appending: an error after the first row would leave openpyxl's writer open.
    rows = [list(map(convert_cell, row)) for row in [table.columns, *table.to_numpy(object)]]
    for row in rows:
        worksheet.append(row)
    workbook.save(stream)
