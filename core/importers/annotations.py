"""Import of GO and KEGG terms from GAF, OBO, KEGG's links, or a table of ids and terms."""

import csv
import io
import re
from itertools import permutations

import pandas as pd

from subloc.core.datasets.annotations import (
    GO_ID_PATTERN,
    is_negative_annotation,
    normalize_aspects,
)
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.datasets.reference import read_go_ontology, read_location_vocabulary
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import PLACEHOLDERS
from subloc.core.formats.input_file import InputFile
from subloc.core.importers.ontology import read_obo
from subloc.core.importers.report import ImportReport
from subloc.core.importers.uniprot import read_sheet
from subloc.core.queries.id_columns import find_id_column
from subloc.core.queries.sheets import Sheet

OBO_TERM_STANZA = re.compile(r"(?m)^\[Term\]")
GAF_ROW = re.compile(r"(?im)^(?:[^\t\n]*\t){4}GO:\d+\t(?:[^\t\n]*\t){3}[PFC]\t")
GAF_COLUMNS = {
    0: "source",
    1: "id",
    2: "symbol",
    3: "qualifier",
    4: "go_id",
    6: "evidence",
    8: "aspect",
}
KEGG_GENE = r'(?P<organism>[a-z]{3,4})(?<!path):(?P<gene>[^\s",;]+)'
KEGG_PATHWAY = r"(?:path:)?(?P<pathway>[a-z]{3,4}\d{5})"
KEGG_LINK_PATTERNS = [
    rf'(?im)^[\s"]*{first}[\s",;]+{second}'
    for first, second in permutations([KEGG_GENE, KEGG_PATHWAY])
]
TERM_COLUMN = r"(go |kegg )?(terms?|pathways?|annotations?)( ids?)?|go( ids?)?|gene ontology ids"
OPTIONAL_COLUMNS = {
    "aspect": r"(go )?(aspect|domain|namespace|ontology|category)",
    "evidence": r"(go )?(term )?evidence( code)?",
    "qualifier": "qualifier",
}


def read_terms(
    input_file: InputFile, identifiers: IdentifierIndex, report: ImportReport
) -> dict[str, pd.DataFrame]:
    """Detect the file's format, and return the dataset parts that it contains, by part name."""
    if input_file.is_text:
        prefix = input_file.get_text_prefix()
        if OBO_TERM_STANZA.search(prefix):
            return read_obo(input_file, report)
        if GAF_ROW.search(prefix):
            return {"go": _read_gaf(input_file, identifiers, report)}
        for pattern in KEGG_LINK_PATTERNS:
            if re.search(pattern, prefix):
                return {"kegg": _read_kegg_links(input_file, pattern, identifiers, report)}
    return _read_term_table(read_sheet(input_file, identifiers), identifiers, report)


def _read_gaf(
    input_file: InputFile, identifiers: IdentifierIndex, report: ImportReport
) -> pd.DataFrame:
    file_name = input_file.name
    text = re.sub(r"(?m)^(!.*|[^\t\n]*|\s*)\n", "", input_file.decode_text() + "\n")
    options = {"sep": "\t", "header": None, "quoting": csv.QUOTE_NONE, "na_filter": False}
    rows = pd.read_csv(io.StringIO(text), usecols=list(GAF_COLUMNS), dtype=str, **options)
    rows = rows.rename(columns=GAF_COLUMNS).apply(lambda cells: cells.str.strip())
    report.add_count(file_name, "read", len(rows))
    has_go_id = rows["go_id"].str.upper().str.fullmatch(GO_ID_PATTERN)
    report.add_dropped(file_name, "no GO id", rows["id"][~has_go_id])
    rows = _drop_negative_annotations(rows[has_go_id], "id", file_name, report)
    # The dataset may lack a model organism database's ids, so the gene symbol is the fallback.
    database_ids = _replace_unresolved_ids(
        rows["source"] + ":" + rows["id"], rows["symbol"], identifiers
    )
    ids = rows["id"].where(rows["source"].str.upper() == "UNIPROTKB", database_ids)
    is_resolved, [accessions] = report.resolve_columns(file_name, identifiers, ids)
    report.add_count(file_name, "matched", is_resolved.sum())
    annotations = rows[is_resolved][["go_id", "aspect", "evidence"]]
    return annotations.assign(accession=accessions.to_numpy())


def _read_kegg_links(
    input_file: InputFile, pattern: str, identifiers: IdentifierIndex, report: ImportReport
) -> pd.DataFrame:
    file_name = input_file.name
    lines = pd.Series(input_file.decode_text().split("\n"), dtype=str)
    lines = lines[lines.str.strip(" \t,;") != ""]
    links = lines.str.extract(pattern)
    report.add_count(file_name, "read", len(lines))
    malformed_lines = lines[links["gene"].isna()]
    report.add_dropped(file_name, "not a link from a gene to a pathway", malformed_lines)
    links = links.dropna()
    # A KEGG gene id is an organism code followed by an Entrez id or a locus.
    kegg_ids = links["organism"] + ":" + links["gene"]
    ids = _replace_unresolved_ids(kegg_ids, links["gene"], identifiers)
    is_resolved, [accessions] = report.resolve_columns(file_name, identifiers, ids)
    report.add_count(file_name, "matched", is_resolved.sum())
    return links[is_resolved][["pathway"]].assign(accession=accessions.to_numpy())


def _read_term_table(
    sheet: Sheet, identifiers: IdentifierIndex, report: ImportReport
) -> dict[str, pd.DataFrame]:
    """Return the table's GO ids as the part `go`, and its other terms as the part `kegg`."""
    id_column = find_id_column(sheet, identifiers)
    term_columns = _find_term_columns(sheet, id_column)
    report.add_notes(sheet.name, *sheet.notes)
    report.add_count(sheet.name, "read", len(sheet.cells))
    ids = sheet.get_text(id_column)
    is_resolved, [accessions] = report.resolve_columns(sheet.name, identifiers, ids)
    rows = pd.DataFrame({"accession": accessions.to_numpy()}, ids.index[is_resolved])
    for name, pattern in OPTIONAL_COLUMNS.items():
        columns = sheet.find_columns(pattern)
        rows[name] = sheet.get_text(columns[0])[is_resolved] if columns else ""
    rows = _drop_negative_annotations(rows, "accession", sheet.name, report)

    cells = pd.concat(map(sheet.get_text, term_columns)).sort_index(kind="stable")
    cells = cells[
        cells.index.isin(rows.index) & ~cells.str.strip(";").str.upper().isin(PLACEHOLDERS)
    ]
    cells = cells.str.replace(r"(?i)\bGO_(?=\d)", "GO:", regex=True)
    has_term = rows.index.isin(cells.index)
    report.add_dropped(sheet.name, "no term", rows["accession"][~has_term].to_numpy())
    report.add_count(sheet.name, "matched", has_term.sum())

    rows, cells = rows.loc[cells.index].reset_index(drop=True), cells.reset_index(drop=True)
    go = rows.assign(go_id=cells.str.upper().str.findall(GO_ID_PATTERN)).explode("go_id").dropna()
    parts = {"go": go, "kegg": _extract_pathways(rows, cells, sheet.name, report)}
    return {part: table for part, table in parts.items() if len(table)}


def _find_term_columns(sheet: Sheet, id_column: int) -> list[int]:
    """Return the columns with GO ids, or else the only column that can contain terms."""
    candidates = [column for column in sheet.cells if column != id_column]
    go_columns = [
        column
        for column in candidates
        if sheet.get_text(column)[:1000].str.contains(r"(?i)GO[:_]\d").any()
    ]
    if go_columns:
        return go_columns
    named_columns = [column for column in sheet.find_columns(TERM_COLUMN) if column != id_column]
    columns = named_columns or candidates
    if len(columns) != 1:
        raise InputError(
            f"Cannot detect the term column of {sheet.name}; its columns are "
            f"{sheet.format_column_names()}. Rename that column to 'term'."
        )
    return columns


def _extract_pathways(
    rows: pd.DataFrame, cells: pd.Series, file_name: str, report: ImportReport
) -> pd.DataFrame:
    """Return `accession` and `pathway` for the terms that are neither GO ids nor locations."""
    rows = rows.assign(pathway=cells.str.split(r"\s*[;|]\s*")).explode("pathway")
    uppercase_terms = rows["pathway"].astype(str).str.upper()
    rows = rows[~uppercase_terms.str.contains(GO_ID_PATTERN) & ~uppercase_terms.isin(PLACEHOLDERS)]
    terms = rows["pathway"].astype(str)
    is_location = terms.str.lower().isin(_read_location_names())
    is_location |= normalize_aspects(rows["aspect"]) == "CC"
    report.add_dropped(
        file_name, "the term is a location, which would leak the label", terms[is_location]
    )
    # In kegg.tsv a comma separates pathways, so a name must not contain one.
    return rows.assign(pathway=terms.str.replace(",", ""))[~is_location][["accession", "pathway"]]


def _read_location_names() -> list[str]:
    """Return the lower-case names of UniProt's locations and GO's cellular components."""
    ontology = read_go_ontology()
    component_names = ontology["name"][ontology["aspect"] == "CC"]
    return [name.lower() for name in (*read_location_vocabulary().stack(), *component_names)]


def _drop_negative_annotations(
    rows: pd.DataFrame, id_column: str, file_name: str, report: ImportReport
) -> pd.DataFrame:
    is_negative = is_negative_annotation(rows)
    report.add_dropped(file_name, "denied by NOT, or evidence ND", rows[id_column][is_negative])
    return rows[~is_negative]


def _replace_unresolved_ids(
    ids: pd.Series, fallback_ids: pd.Series, identifiers: IdentifierIndex
) -> pd.Series:
    distinct_ids = ids.unique().tolist()
    matches = zip(distinct_ids, identifiers.resolve(distinct_ids), strict=True)
    resolved_ids = [identifier for identifier, match in matches if match.accession]
    return ids.where(ids.isin(resolved_ids), fallback_ids)
