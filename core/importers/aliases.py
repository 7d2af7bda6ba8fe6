"""Import of protein aliases from STRING's aliases file or from a table."""

import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import PLACEHOLDERS
from subloc.core.formats.input_file import InputFile
from subloc.core.formats.streaming import read_batches, read_prefix
from subloc.core.importers.report import ImportReport
from subloc.core.queries.id_columns import find_id_column
from subloc.core.queries.sheets import Sheet

STRING_ALIASES_HEADER = re.compile(r"(?i)#+ ?string_protein_id\s")
METADATA_COLUMN = "kind|source|organism|length|reviewed|protein names?|description"


def read_aliases(path: Path, identifiers: IdentifierIndex, report: ImportReport) -> pd.DataFrame:
    """Return `accession`, `alias` and `kind`, which is "string" or "imported"."""
    prefix = read_prefix(path)
    if "string_protein_id" in prefix.lower():
        rows, kind = _read_string_aliases(path, prefix, report), "string"
    else:
        rows, kind = _read_alias_table(path, identifiers, report), "imported"
    is_resolved, [accessions] = report.resolve_columns(path.name, identifiers, rows["id"])
    report.add_count(path.name, "matched", is_resolved.sum())
    aliases = rows["alias"][is_resolved].to_numpy()
    table = pd.DataFrame({"accession": accessions.astype(str), "alias": aliases, "kind": kind})
    return table.drop_duplicates()


def _read_string_aliases(path: Path, prefix: str, report: ImportReport) -> pd.DataFrame:
    """Return each UniProt accession as `id`, with its STRING id as `alias`."""
    if not STRING_ALIASES_HEADER.match(prefix):
        raise InputError(
            f"{path.name} does not start with STRING's header. Pass STRING's file unmodified."
        )
    batches, row_count = [], 0
    for batch in read_batches(path, "\t", {0: "alias", 1: "id", 2: "source"}, skip_rows=1):
        row_count += len(batch)
        batches.append(batch.filter(pc.match_substring(batch["source"], "UniProt_AC")))
    rows = pa.concat_tables(batches).to_pandas()
    report.add_count(path.name, "read", row_count)
    report.add_count(path.name, "dropped: not an accession", row_count - len(rows))
    return rows


def _read_alias_table(
    path: Path, identifiers: IdentifierIndex, report: ImportReport
) -> pd.DataFrame:
    """Return `id` and `alias`, with one row per token in the table's other columns."""
    sheet = Sheet.from_file(InputFile.from_path(path), identifiers, multicolumn=True)
    id_column = find_id_column(sheet, identifiers)
    excluded_columns = (id_column, *sheet.find_columns(METADATA_COLUMN))
    cells = [sheet.get_text(column) for column in sheet.cells if column not in excluded_columns]
    if not cells:
        raise InputError(f"{path.name} needs a column of aliases in addition to its id column.")
    aliases = pd.concat(cells).str.findall(r"[^\s;,|]+").explode().dropna().astype(str)
    unversioned = aliases.str.replace(r"^([NX][MP]_\d+|ENS\w+)\.\d+$", r"\1", regex=True)
    aliases = pd.concat([aliases, unversioned[unversioned != aliases]])
    aliases = aliases[~aliases.str.upper().isin(PLACEHOLDERS)]
    report.add_count(path.name, "read", len(aliases))
    return pd.DataFrame({"id": sheet.get_text(id_column)[aliases.index], "alias": aliases})
