"""Import of proteins, their aliases and their taxon from FASTA, a UniProt table or a flat file."""

from dataclasses import dataclass
from statistics import mode

import pandas as pd

from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.formats.sequences import (
    FASTA_START,
    ProteinRecord,
    build_protein_table,
    check_protein_count,
    find_header_taxon,
    normalize_residues,
    parse_proteins,
)
from subloc.core.importers.uniprot import read_sheet
from subloc.core.queries.sheets import Sheet

ACCESSION_COLUMN = r"entry|accession|uniprot( id| accession)?|id"
SYMBOL_COLUMN = r"gene names \(primary\)|gene( names?| symbol)?|symbol"
TAXON_COLUMN = r"organism (\(id\)|id)"
ALIAS_KIND_BY_COLUMN = {
    r"gene names \(primary\)": "symbol",  # several genes can encode one protein
    r"gene names( \(synonym\))?": "synonym",
    r"gene names \((ordered locus|orf)\)": "locus",
    "secondary accessions": "secondary",
    "geneid": "entrez",
    "ensembl( full)?": "ensembl",
    "refseq( full)?": "refseq",
    "kegg": "kegg",
    "string": "string",
}


@dataclass(frozen=True)
class ImportedSequences:
    proteins: pd.DataFrame
    """The columns of `Dataset.proteins`, not necessarily sorted."""
    aliases: pd.DataFrame
    taxon: int | None
    original_fasta: str | None = None
    """The text of a FASTA input, which is stored unchanged to preserve all header fields."""


def read_sequences(input_file: InputFile) -> ImportedSequences:
    if input_file.is_text and FASTA_START.match(input_file.get_text_prefix()):
        text = input_file.decode_text()
        proteins = parse_proteins(text, input_file.name)
        return ImportedSequences(proteins, _create_alias_table(), find_header_taxon(text), text)
    no_proteins = pd.DataFrame(columns=["accession", "symbol"])
    sheet = read_sheet(
        input_file, IdentifierIndex.from_proteins(no_proteins, _create_alias_table())
    )
    has_columns = sheet.find_columns(ACCESSION_COLUMN) and sheet.find_columns("sequence")
    if not has_columns or sheet.cells.empty:
        raise InputError(
            f"{sheet.name} contains no sequences. `sequences` must be FASTA, UniProt's flat file, "
            "or a table with the columns Entry and Sequence."
        )
    accessions = _get_column_text(sheet, ACCESSION_COLUMN).str.upper()
    if (is_invalid := ~accessions.str.fullmatch(r"[^\s|]+")).any():
        raise InputError(
            f"{sheet.name}, line {is_invalid.idxmax()}: the accession "
            f"{accessions[is_invalid].iloc[0]!r} is empty or contains whitespace or '|'."
        )
    return ImportedSequences(
        _extract_proteins(sheet, accessions),
        _extract_aliases(sheet, accessions),
        _find_table_taxon(sheet),
    )


def _extract_proteins(sheet: Sheet, accessions: pd.Series) -> pd.DataFrame:
    check_protein_count(len(accessions), sheet.name)
    records = map(
        ProteinRecord,
        accessions,
        _get_column_text(sheet, "entry name"),
        _get_column_text(sheet, SYMBOL_COLUMN).str.replace(r"(?s)[;\s].*", "", regex=True),
        (" ".join(name.split()) for name in _get_column_text(sheet, "protein names?")),
        map(normalize_residues, _get_column_text(sheet, "sequence")),
        strict=True,
    )
    return build_protein_table(records, sheet.name)


def _extract_aliases(sheet: Sheet, accessions: pd.Series) -> pd.DataFrame:
    tables = [_create_alias_table()]
    for pattern, kind in ALIAS_KIND_BY_COLUMN.items():
        for column in sheet.find_columns(pattern):
            # UniProt appends the isoform to a cross-reference, in square brackets.
            cells = sheet.get_text(column).str.replace(r"\[[^\]]*\]", "", regex=True)
            tokens = cells.str.findall(r'[^\s;,"]+')
            table = pd.DataFrame({"accession": accessions, "alias": tokens, "kind": kind})
            tables.append(table.explode("alias").dropna())
    aliases = pd.concat(tables, ignore_index=True).astype(str)
    is_versioned = aliases["kind"].isin(["ensembl", "refseq"])
    aliases.loc[is_versioned, "alias"] = aliases["alias"].str.replace(
        r"(\.\d+)?\.?$", "", regex=True
    )
    return aliases[~aliases["alias"].isin(["", "-"])].drop_duplicates()


def _find_table_taxon(sheet: Sheet) -> int | None:
    """Return the most frequent value of the column `Organism (ID)`, or None if it has none."""
    taxa = _get_column_text(sheet, TAXON_COLUMN).str.extract(r"^([1-9]\d*)(?:\.0+)?$")[0].dropna()
    return int(mode(taxa)) if len(taxa) else None


def _get_column_text(sheet: Sheet, pattern: str) -> pd.Series:
    """Return the first column whose name matches `pattern`, or empty strings if there is none."""
    columns = sheet.find_columns(pattern)
    return sheet.get_text(columns[0]) if columns else pd.Series("", sheet.cells.index)


def _create_alias_table() -> pd.DataFrame:
    return pd.DataFrame(columns=["accession", "alias", "kind"], dtype=str)
