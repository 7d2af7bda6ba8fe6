"""Parsing of a table into queries: one for each row, or one for each item of its lists."""

import re
from collections.abc import Callable, Sequence
from typing import NoReturn

import pandas as pd

from subloc.core.datasets.identifier_forms import CONTAMINANT, DECOY
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.datasets.organisms import Organism, find_stated_organism, get_organism
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import INTEGER, PLACEHOLDERS
from subloc.core.formats.sequence_records import BARE_SEQUENCE
from subloc.core.formats.sequences import normalize_residues
from subloc.core.queries import column_names
from subloc.core.queries.id_columns import ColumnProfile, find_id_column, group_id_columns
from subloc.core.queries.layout import score_cells, select_index
from subloc.core.queries.lists import SYMBOL_PATTERN, ParsedInput, Query, parse_query, split_items
from subloc.core.queries.sheets import Sheet

MIN_PROTEIN_LENGTH = 60
"""The median length above which a column of sequences has proteins, not peptides."""
MIN_ENTREZ_SHARE, MAX_COUNT_VALUE = 0.8, 100
"""Columns of integers are lists if this share are Entrez ids that are too large to be counts."""


def parse_table(sheet: Sheet, identifiers: IdentifierIndex, id_column: str | None) -> ParsedInput:
    """Return the table's queries, from `id_column` or else from the detected columns.

    Raises:
        InputError: If no column has identifiers, or several name different proteins in a record.
    """
    if sheet.cells.empty:
        return ParsedInput([])
    if not id_column:
        if parsed := _parse_sequence_column(sheet) or _parse_gene_set_column(sheet):
            return parsed
        if sheet.cells.shape[1] == 1:
            return _parse_lists(sheet, [0], identifiers)
    groups = group_id_columns(sheet, identifiers)
    if not id_column:
        columns = _find_entrez_lists(sheet, identifiers) or _find_list_columns(sheet, groups)
        if len(columns) > 1:
            return _parse_lists(sheet, columns, identifiers)
    is_detected = groups and not id_column
    column = groups[0][0].index if is_detected else find_id_column(sheet, identifiers, id_column)
    group = next((group for group in groups if column in [each.index for each in group]), [])
    return _parse_records(sheet, column, group)


def _parse_sequence_column(sheet: Sheet) -> ParsedInput | None:
    named_columns = sheet.find_columns(column_names.SEQUENCE_COLUMN)
    for column, cells in sheet.sample.items() if sheet.header or sheet.cells.shape[1] > 1 else ():
        is_sequence = (
            column in named_columns or cells.str.fullmatch(BARE_SEQUENCE.pattern).mean() > 0.5
        )
        if is_sequence and cells.str.len().median() >= MIN_PROTEIN_LENGTH:
            names = sheet.get_text(next((n for n in sheet.cells if n != column), column))
            queries = [
                Query(name, normalize_residues(text), name, row_index=index)
                for index, (name, text) in enumerate(
                    zip(names, sheet.get_text(column), strict=True)
                )
            ]
            note = f"Sequences are from column {sheet.get_column_name(column)!r} of {sheet.name}."
            return ParsedInput(queries, [*sheet.notes, note], sheet)
    return None


def _parse_gene_set_column(sheet: Sheet) -> ParsedInput | None:
    """Parse an enrichment tool's result, in which a row is a gene set."""
    if not sheet.find_columns(column_names.GENE_SET_STATISTIC_COLUMN):
        return None
    for column in sheet.find_columns(column_names.GENE_SET_MEMBER_COLUMN):
        members = sheet.get_text(column).str.findall(r"""[^\s;,/"'\[\]]+""")
        if (members.str.len() > 1).mean() >= 0.5:
            title_column = next(n for n, name in enumerate(sheet.header) if name and n != column)
            queries = [
                Query(gene, note=f"In the set {title}.", row_index=index)
                for index, (title, genes) in enumerate(
                    zip(sheet.get_text(title_column), members, strict=True)
                )
                for gene in genes
            ]
            note = f"Read column {sheet.get_column_name(column)!r} of {sheet.name} as gene sets."
            return ParsedInput(queries, [*sheet.notes, note])
    return None


def _find_entrez_lists(sheet: Sheet, identifiers: IdentifierIndex) -> list[int]:
    """Return every column if the table is a wrapped list of Entrez ids, and otherwise none."""
    if sheet.header or not all(c.str.fullmatch(INTEGER).all() for c in sheet.sample.values()):
        return []
    numbers = pd.concat(list(sheet.sample.values())[1:]).tolist()
    known = score_cells(numbers, select_index([numbers], identifiers))
    id_count = sum(number in known and float(number) > MAX_COUNT_VALUE for number in numbers)
    if id_count < MIN_ENTREZ_SHARE * len(numbers):
        return []
    if sheet.separator in ("", "\t"):
        _raise_ambiguous_columns(
            sheet, list(sheet.cells), "if all are Entrez ids, put one on each line"
        )
    return list(sheet.cells)


def _find_list_columns(sheet: Sheet, groups: Sequence[Sequence[ColumnProfile]]) -> list[int]:
    """Return the columns that are lists side by side; at most one if a row is one protein."""
    named_groups = [group for group in groups if any(each.is_named for each in group)]
    if len(named_groups) == 1 and named_groups[0] is groups[0]:
        return []
    columns = [group[0].index for group in groups]
    id_columns = {each.index for group in groups for each in group}
    other_columns = [n for n in sheet.cells if n not in id_columns]
    is_rectangular = len({len(group[0].cells) for group in groups}) == 1
    has_distinct_names = len(set(map(sheet.get_column_name, columns))) == len(columns)
    has_attributes = sheet.header and any(sheet.header[n] for n in other_columns)
    if len(columns) > 1 and is_rectangular and has_distinct_names and has_attributes:
        _raise_ambiguous_columns(sheet, columns, "keep only the lists")
    is_ragged = not sheet.header and len(set(map(len, sheet.sample.values()))) > 1
    # A short list may have no known identifier, and its items must still get their rows.
    for column in other_columns if len(columns) > 1 or is_ragged else ():
        cells = sheet.get_text(column).loc[lambda cells: cells != ""]
        is_short = len(cells) < len(sheet.cells) and cells.is_unique
        if is_short and cells.str.fullmatch(SYMBOL_PATTERN.pattern).all():
            columns.append(column)
    return sorted(columns)


def _raise_ambiguous_columns(sheet: Sheet, columns: list[int], alternative: str) -> NoReturn:
    names = " and ".join(repr(sheet.get_column_name(column)) for column in sorted(columns)[:6])
    raise InputError(
        f"Columns {names} of {sheet.name} name different proteins. Choose one with `id_column`, "
        f"or {alternative}."
    )


def _parse_lists(sheet: Sheet, columns: list[int], identifiers: IdentifierIndex) -> ParsedInput:
    """Return a query for each item of the lists in `columns`, row by row."""
    is_titled = bool(sheet.header) and len(columns) > 1
    notes = [f"In the list {sheet.get_column_name(n)}." if is_titled else "" for n in columns]
    rows = zip(*(sheet.get_identifiers(column).tolist() for column in columns), strict=True)
    cells = [
        Query(cell, note=note, row_index=index)
        for index, row in enumerate(rows)
        for cell, note in zip(row, notes, strict=True)
        if cell or len(columns) == 1
    ]
    items = split_items([cell.name for cell in cells], identifiers)
    queries = [
        parse_query(item)._replace(note=cell.note, row_index=cell.row_index)
        for cell, each in zip(cells, items, strict=True)
        for item in each
    ]
    names = sheet.format_column_names(columns)
    if len(columns) > 1:
        return ParsedInput(
            queries, [*sheet.notes, f"Read columns {names} of {sheet.name} as lists."]
        )
    notes = [f"Ids are from column {names!r} of {sheet.name}."] if sheet.header else []
    has_one_query_per_row = len(queries) == len(sheet.cells)
    return ParsedInput(queries, sheet.notes + notes, sheet if has_one_query_per_row else None)


def _parse_records(sheet: Sheet, column: int, group: Sequence[ColumnProfile]) -> ParsedInput:
    """Return a query for each row, with the organism and the gene name that the row states."""
    named_columns = {
        n for n, name in enumerate(sheet.header) if column_names.ID_COLUMN.fullmatch(name)
    }
    other_id_columns = sorted((named_columns | {each.index for each in group}) - {column})
    names, gene_names = sheet.get_identifiers(column), _read_gene_names(sheet, column, group)
    names = names.mask(names.str.upper().isin(PLACEHOLDERS) & (gene_names != ""), gene_names)
    for cells in map(sheet.get_text, other_id_columns):
        # A decoy or contaminant prefix in any identifier column applies to the row.
        is_marked = cells.str.contains(
            f"^{DECOY.pattern}|{CONTAMINANT.pattern}", flags=re.IGNORECASE
        )
        names = names.mask(is_marked, cells)
    organisms = _read_organisms(sheet, [column, *other_id_columns])
    rows = enumerate(zip(names.tolist(), organisms, gene_names.tolist(), strict=True))
    queries = [
        parse_query(name)._replace(organism=organism, gene_name=gene_name, row_index=index)
        for index, (name, organism, gene_name) in rows
    ]
    note = f"Ids are from column {sheet.get_column_name(column)!r} of {sheet.name}."
    return ParsedInput(queries, [*sheet.notes, note], sheet)


def _read_gene_names(sheet: Sheet, id_column: int, group: Sequence[ColumnProfile]) -> pd.Series:
    """Return each row's name from another identifier column, or else from a FASTA header."""
    columns = [each.index for each in group if each.index != id_column and not each.is_accession]
    names = sheet.get_identifiers(columns[0]) if columns else pd.Series("", sheet.cells.index)
    for cells in map(sheet.get_text, sheet.find_columns(column_names.FASTA_HEADER_COLUMN)):
        names = names.mask(names == "", cells.str.extract(r"\bGN=([^\s;]+)")[0].fillna(""))
    return names


def _read_organisms(sheet: Sheet, id_columns: list[int]) -> list[Organism | None]:
    """Return the organism of each row, from an organism column, a FASTA header or an identifier."""
    organism_hint_columns = [
        column
        for column, cells in sheet.sample.items()
        if 2 * sum(map(bool, map(find_stated_organism, cells))) > len(cells)
    ]
    excluded = set(sheet.find_columns(column_names.ORTHOLOG_COLUMN)) - {id_columns[0]}
    columns = [
        *sheet.find_columns(column_names.FASTA_HEADER_COLUMN),
        *id_columns,
        *organism_hint_columns,
    ]
    parsers: dict[int, Callable[[str], Organism | None]] = dict.fromkeys(
        sheet.find_columns(column_names.ORGANISM_COLUMN), get_organism
    )
    parsers |= {n: find_stated_organism for n in columns if n not in parsers and n not in excluded}
    organisms: list[Organism | None] = [None] * len(sheet.cells)
    for column, parse_cell in parsers.items():
        cells = sheet.get_text(column).tolist()
        stated = {cell: parse_cell(cell) for cell in set(cells) if cell.upper() not in PLACEHOLDERS}
        organisms = [each or stated.get(cell) for each, cell in zip(organisms, cells, strict=True)]
    return organisms
