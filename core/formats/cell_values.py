"""Conversion of table cells to text and to numbers."""

import re
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from subloc.core.errors import InputError

PLACEHOLDERS = ("", "NA", "N/A", "#N/A", "NAN", "NULL", "NONE", "-", "---")
"""Upper-case spellings of a missing value."""
GROUPED_NUMBER = r"-?[1-9]\d{0,2},\d{3}"
INTEGER = r"[0-9]{1,15}(\.0+)?"
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?%?", re.IGNORECASE)


def convert_to_text(cells: pd.Series) -> pd.Series:
    """Return the cells as stripped text. A missing value becomes an empty string."""
    if cells.dtype == object:
        cells = pd.Series(list(map(_format_cell, cells)), cells.index, object)
    return cells.astype(str).mask(cells.isna(), "").str.strip(" \t\n\xa0\u200b\ufeff")


def require_cells(table: pd.DataFrame, file_name: str, *columns: str) -> None:
    for column in columns:
        if (is_empty := table[column] == "").any():
            raise InputError(f"{file_name}, line {is_empty.idxmax()}: `{column}` is empty.")


def has_ambiguous_commas(cells: pd.Series) -> bool:
    """Return whether `cells` have commas, and each could mark decimals or thousands."""
    with_comma = cells[cells.str.contains(",")]
    return len(with_comma) > 0 and bool(with_comma.str.fullmatch(GROUPED_NUMBER).all())


def parse_numbers(cells: pd.Series, file_name: str) -> pd.Series:
    """Parse numbers with a decimal point or comma. A cell that is no finite number becomes NaN."""
    if has_ambiguous_commas(cells):
        line = cells.str.contains(",").idxmax()
        raise InputError(
            f"{file_name}, line {line}: the comma in {cells[line]!r} could mark decimals or "
            "thousands. Write numbers with a decimal point and no grouping."
        )
    numbers = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
    return numbers.where(np.isfinite(numbers))


def parse_weights(cells: pd.Series, file_name: str) -> pd.Series:
    require_cells(cells.to_frame("weight"), file_name, "weight")
    weights = parse_numbers(cells, file_name)
    if (is_invalid := ~(weights > 0)).any():
        line = is_invalid.idxmax()
        raise InputError(
            f"{file_name}, line {line}: the weight {cells[line]!r} is not a number above 0."
        )
    return weights


def _format_cell(cell: Any) -> Any:
    if isinstance(cell, date) and not pd.isna(cell):  # a spreadsheet turns SEPT9 into a date
        return f"{cell.day}-{cell:%b}"
    return ";".join(map(str, cell)) if pd.api.types.is_list_like(cell) else cell
