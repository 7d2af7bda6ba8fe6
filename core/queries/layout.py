"""Detection of a table's separator and header, from the positions of known identifiers."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

from subloc.core.datasets.identifier_forms import has_accession_syntax, split_group
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.datasets.organisms import find_stated_organism
from subloc.core.formats.cell_values import NUMBER, PLACEHOLDERS
from subloc.core.formats.sequence_records import BARE_SEQUENCE
from subloc.core.formats.table_reader import SEPARATORS, split_lines
from subloc.core.queries.column_names import (
    DATA_COLUMN,
    ID_COLUMN,
    LIST_NAME,
    normalize_column_name,
)
from subloc.core.queries.organism_detection import list_other_indexes

SAMPLE_ROWS, MAX_TITLE_ROWS = 200, 3

type Rows = Sequence[Sequence[str]]


def score_cells(cells: Iterable[str], index: IdentifierIndex) -> dict[str, float]:
    """Return 1 for each cell that is an identifier, and 0.5 for each that is only a synonym."""
    distinct = list(set(cells))
    matches = zip(distinct, index.resolve(distinct), strict=True)
    return {cell: 1 if match.is_strong else 0.5 for cell, match in matches if match.alias}


def select_index(rows: Rows, identifiers: IdentifierIndex) -> IdentifierIndex:
    """Return the organism's index that has most of the words in `rows`."""
    words = {word for row in rows for cell in row for word in re.split(r"[\s,;|\"']+", cell[:300])}
    for candidates in ({word for word in words if not NUMBER.fullmatch(word)}, words):
        totals = {identifiers: sum(score_cells(candidates, identifiers).values())}
        if 2 * totals[identifiers] < min(len(rows), len(candidates)):
            for index in list_other_indexes(identifiers).values():
                totals[index] = sum(score_cells(candidates, index).values())
        if 4 * max(totals.values()) > len(rows):
            return max(totals, key=totals.__getitem__)
    return identifiers


def detect_separator(lines: list[str], identifiers: IdentifierIndex, multicolumn: bool) -> str:
    """Return the separator that isolates an identifier in the most lines, or "" for a list."""
    grids, regularity = {"": [[line.strip(' \t,;"')] for line in lines]}, {"": 0.0}
    for separator in SEPARATORS:
        rows = split_lines(lines, separator)
        widths = Counter(len(row) for row in rows if sum(map(bool, row)) > 1)
        regularity[separator] = max(widths.values(), default=0) / max(len(rows), 1)
        # Semicolons, pipes and spaces also occur inside the items of a list.
        is_repeated = separator in "\t," and widths.total() >= min(2, len(rows))
        if regularity[separator] > 0.5 or is_repeated:
            grids[separator] = rows
    if len(grids) == 1:
        return ""
    cells = {cell for rows in grids.values() for row in rows for cell in row}
    single_ids = (c for c in cells if not NUMBER.fullmatch(c) and len(split_group(c)) == 1)
    scores = score_cells(single_ids, select_index(grids[""], identifiers))
    scores |= {cell: 1 for cell in cells if ID_COLUMN.fullmatch(cell) or has_accession_syntax(cell)}

    def score_separator(separator: str) -> tuple[float, ...]:
        rows = grids[separator]
        min_score = 1 if separator == " " else 0.5  # the B1 of "Lamin B1" is a synonym
        numeric_count = sum(len(row) > 1 and any(map(NUMBER.fullmatch, row)) for row in rows)
        return (
            separator == "\t" and regularity[separator] > 0.5,
            sum(any(scores.get(cell, 0) >= min_score for cell in row) for row in rows),
            2 * numeric_count > len(rows),
            separator in ("\t", ",") or (multicolumn and separator != ""),
            not separator,
            regularity[separator],
        )

    return max(grids, key=score_separator)


def detect_header(
    rows: Rows, identifiers: IdentifierIndex, column_name: str | None
) -> tuple[int, list[str]]:
    """Return the index of the first data row, and the header. An ambiguous row is data."""
    texts = (c for row in rows for c in row if not (NUMBER.fullmatch(c) or ID_COLUMN.fullmatch(c)))
    scores = score_cells(texts, select_index(rows, identifiers))
    totals = [sum(scores.get(cell, 0) for cell in set(each)) for each in zip(*rows, strict=True)]
    id_index = totals.index(max(totals))
    # An unknown accession or an id of a non-coding gene is data too.
    ids = (row[id_index] for row in rows)
    scores |= {cell: 1 for cell in ids if has_accession_syntax(cell) or find_stated_organism(cell)}
    widths = [len(row) if all(row[1:]) and row[1:] else sum(map(bool, row)) for row in rows]
    wide_rows = [n for n, width in enumerate(widths) if 2 * width > sorted(widths)[len(rows) // 2]]
    first_data = next((n for n in wide_rows if scores.get(rows[n][id_index]) == 1), len(rows))
    candidates = [n for n in wide_rows if n <= first_data]

    if column_name and not column_name.isdecimal():
        for n in candidates:
            if normalize_column_name(column_name) in map(normalize_column_name, rows[n]):
                return n + 1, list(rows[n])
    if named := [n for n in candidates if n < first_data and _has_id_column_name(rows[n:])]:
        widest = max(named, key=widths.__getitem__)
        return widest + 1, list(rows[widest])
    title_count = len(list(takewhile(_is_title, rows[: min(first_data, len(rows) - 1)])))
    for n in [n for n in candidates if title_count <= n < len(rows) - 1][:MAX_TITLE_ROWS]:
        if _differs_from_body(rows[n], rows[n + 1 :], id_index, has_identifier=n == first_data):
            return n + 1, list(rows[n])
    return title_count if title_count <= MAX_TITLE_ROWS else 0, []


def _has_id_column_name(rows: Rows) -> bool:
    row, next_row, *_ = [*rows[:2], [""] * len(rows[0])]
    return any(ID_COLUMN.fullmatch(a) and a != b for a, b in zip(row, next_row, strict=True))


def _is_title(row: Sequence[str]) -> bool:
    """Return whether the row is a comment, or a phrase that has more words than symbols."""
    first, *others = [cell for cell in row if cell]
    symbols = re.findall(r"\b(?:[A-Z]{2,}|[A-Za-z]+\d)\w*", first)
    is_phrase = len(re.findall(r"\b[A-Za-z][a-z]+\b", first)) > len(symbols) and " " in first
    is_narrow = len(others) + 1 <= max(len(row) // 2, 1)
    return first.startswith(("#", "```")) or (is_phrase and is_narrow)


def _differs_from_body(row: Sequence[str], body: Rows, id_index: int, has_identifier: bool) -> bool:
    """Return whether `row` is a header, by its contrast with the rows below it."""
    columns = [[cell for cell in column if cell] for column in zip(*body, strict=True)]
    has_values = [2 * sum(map(_is_value, each)) > len(each) for each in columns]
    if not row[0] and all(row[1:]) and len(columns[0]) == len(body):
        return True  # R and pandas leave the column of row names unnamed
    sequences = ([f"{row[0][:1]}{start + n}" for n in range(len(row))] for start in (0, 1))
    if len(row) > 1 and list(row) in sequences:
        return True  # clusters named C1, C2 and C3, which are also genes
    if len(row) > 1 and all(map(NUMBER.fullmatch, row)) and not any(has_values):
        return True  # numbered clusters
    if any(_is_value(cell) or cell.upper() in PLACEHOLDERS[1:] for cell in row):
        return False
    has_text_above_values = any(cell and flag for cell, flag in zip(row, has_values, strict=True))
    if has_identifier:
        return has_text_above_values and not row[-1]  # R's header is one cell short
    name = row[id_index]
    if LIST_NAME.fullmatch(name):
        return True
    if len(row) == 1 or any(cell in column for cell, column in zip(row, columns, strict=True)):
        return False
    has_other_case = _get_letter_case(name) not in map(_get_letter_case, columns[id_index])
    is_word = not re.search(r"\d", name)
    return (
        has_text_above_values
        or (is_word and has_other_case)
        or any(map(DATA_COLUMN.fullmatch, row))
    )


def _is_value(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or BARE_SEQUENCE.fullmatch(cell))


def _get_letter_case(text: str) -> tuple[bool, bool, bool]:
    return text.isupper(), text.islower(), " " in text
