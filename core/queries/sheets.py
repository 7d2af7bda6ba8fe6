"""A user's table, with its title and header separated from its data rows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import NUMBER, convert_to_text
from subloc.core.formats.input_file import InputFile
from subloc.core.formats.table_reader import (
    check_table_size,
    list_worksheets,
    parse_delimited,
    read_parquet,
    read_worksheets,
)
from subloc.core.queries.column_names import HGNC_COLUMN, ID_COLUMN, normalize_column_name
from subloc.core.queries.layout import (
    SAMPLE_ROWS,
    detect_header,
    detect_separator,
    score_cells,
    select_index,
)

MAX_HEADER_ROW = 30
NON_DATA_PREFIXES = ("#!{", "```")
"""Perseus's row of column types, and the end of a Markdown code block."""


@dataclass(frozen=True)
class Sheet:
    name: str
    cells: pd.DataFrame
    """The data rows as they were saved, indexed by row number. Columns are numbered from 0."""
    header: list[str]
    """Empty if the table has none."""
    notes: list[str]
    """What was read as a title or a header, and which worksheet."""
    separator: str = ""

    @classmethod
    def from_file(
        cls,
        input_file: InputFile,
        identifiers: IdentifierIndex,
        *,
        multicolumn: bool = False,
        column_name: str | None = None,
    ) -> Self:
        """Read a table. `multicolumn` rules out a plain list; a header may have `column_name`."""
        name, separator = input_file.name, ""
        notes: list[str] = []
        if input_file.sheet_name and not input_file.is_workbook:
            raise InputError(f"`sheet` applies only to a workbook, and {name} is not one.")
        if input_file.is_parquet:
            return cls.from_frame(read_parquet(input_file), name)
        if input_file.is_workbook:
            cells, notes = _select_worksheet(input_file, identifiers)
        else:
            cells, separator = _parse_text(input_file, identifiers, multicolumn)
        is_filled = cells.apply(convert_to_text) != ""
        if not is_filled.any(axis=None):
            raise InputError(f"{name} contains no identifier.")
        cells = cells.loc[is_filled.any(axis=1), is_filled.any()]
        cells.columns = pd.RangeIndex(cells.shape[1])
        rows = cells.head(MAX_HEADER_ROW).apply(convert_to_text).to_numpy().tolist()
        start, header = detect_header(rows, identifiers, column_name)
        if titles := [" ".join(filter(None, row)) for row in rows[: start - bool(header)]]:
            notes.append(f"Read as a title in {name}: {'; '.join(titles)[:300]}")
        if header and not any(map(ID_COLUMN.fullmatch, header)):
            notes.append(f"Read as the header of {name}: {', '.join(header)[:300]}")
        body = cells.iloc[start:]
        body = body[~convert_to_text(body[0]).str.startswith(NON_DATA_PREFIXES)]
        if separator and header and not header[-1]:
            header = _align_short_header(header, body, name)
        if len(header) > 1:  # concatenated files repeat their header
            body = body[~(body[[0, 1]].apply(convert_to_text) == header[:2]).all(axis=1)]
        return cls(name, body, header, notes, separator)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str) -> Self:
        cells = frame.set_axis(range(frame.shape[1]), axis=1).set_axis(range(1, len(frame) + 1))
        return cls(name, cells, list(map(str, frame.columns)), [])

    @cached_property
    def sample(self) -> dict[int, pd.Series]:
        """By column, the non-empty text of about SAMPLE_ROWS evenly spaced rows."""
        rows = self.cells.iloc[:: len(self.cells) // SAMPLE_ROWS + 1]
        columns = {column: convert_to_text(cells) for column, cells in rows.items()}
        return {column: cells[cells != ""] for column, cells in columns.items()}

    def get_identifiers(self, column: int) -> pd.Series:
        """Return the column's text. HGNC numbers get their prefix, or would be Entrez ids."""
        cells, is_hgnc = self.get_text(column), column in self.find_columns(HGNC_COLUMN)
        return cells.str.replace(r"^(\d+)(\.0)?$", r"HGNC:\1", regex=True) if is_hgnc else cells

    def get_text(self, column: int) -> pd.Series:
        return convert_to_text(self.cells[column])

    def get_column_name(self, column: int) -> str:
        return self.header[column] if self.header and self.header[column] else str(column + 1)

    def find_columns(self, pattern: str) -> list[int]:
        """Return the columns whose normalized name matches `pattern` in full."""
        names = map(normalize_column_name, self.header)
        return [column for column, name in enumerate(names) if re.fullmatch(pattern, name)]

    def get_column_index(self, name: str) -> int:
        """Return the column with this name, or with this position from 1."""
        columns = self.find_columns(re.escape(normalize_column_name(name)))
        if len(columns) > 1:
            raise InputError(f"{self.name} has two columns named {name!r}. Give its number.")
        if not columns and name.isdecimal() and 0 < int(name) <= self.cells.shape[1]:
            return int(name) - 1
        if not columns:
            raise InputError(
                f"{self.name} has no column {name!r}; it has {self.format_column_names()}."
            )
        return columns[0]

    def format_column_names(self, columns: Iterable[int] | None = None) -> str:
        columns = self.cells.columns if columns is None else columns
        return ", ".join(map(self.get_column_name, list(columns)[:40]))


def _select_worksheet(
    input_file: InputFile, identifiers: IdentifierIndex
) -> tuple[pd.DataFrame, list[str]]:
    """Return the first sheet that has identifiers, or else the first that is not empty."""
    chosen_name, chosen = "", pd.DataFrame()
    for name, cells in read_worksheets(input_file):
        rows = cells.head(SAMPLE_ROWS).apply(convert_to_text).to_numpy().tolist()
        texts = (cell for row in rows for cell in row if not NUMBER.fullmatch(cell))
        has_identifiers = 4 * sum(
            score_cells(texts, select_index(rows, identifiers)).values()
        ) > len(rows)
        if has_identifiers or chosen.empty:
            chosen_name, chosen = name, cells
        if has_identifiers:
            break
    others = [name for name in list_worksheets(input_file) if name != chosen_name]
    note = f"Read sheet {chosen_name!r} of {input_file.name}. `sheet` selects another: "
    return chosen, [f"{note}{', '.join(others)}."] if others else []


def _parse_text(
    input_file: InputFile, identifiers: IdentifierIndex, multicolumn: bool
) -> tuple[pd.DataFrame, str]:
    text = input_file.decode_text()
    check_table_size(input_file, text.count("\n"), 1)
    lines = text.split("\n")
    sample = [line.strip(" ") for line in lines[: 10 * SAMPLE_ROWS] if line.strip(" \t,;")]
    if separator := detect_separator(sample[:SAMPLE_ROWS], identifiers, multicolumn):
        width = max(line.count(separator) for line in lines) + 1
        check_table_size(input_file, len(lines), width)
        return parse_delimited(text, input_file.name, separator, width=width), separator
    items = [line.strip(' \t\xa0,;"') for line in lines]
    return pd.DataFrame(items, range(1, len(lines) + 1), dtype=str), ""


def _align_short_header(header: list[str], body: pd.DataFrame, file_name: str) -> list[str]:
    """Shift a header that is one cell short, as R writes it, or reject rows that are too wide."""
    is_wider = convert_to_text(body.iloc[:, -1]) != ""
    if all(header[:-1]) and is_wider.mean() > 0.5:
        return ["", *header[:-1]]
    if is_wider.any():
        raise InputError(
            f"{file_name}, line {is_wider.idxmax()}: the row is wider than the header. "
            "Quote any cell that contains the separator."
        )
    return header
