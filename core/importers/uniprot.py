"""Parsers of UniProt's flat file and of its subcellular location text."""

import io
import re
from typing import NamedTuple

import pandas as pd
from Bio import SwissProt

from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.queries.sheets import Sheet

FLAT_FILE_START = re.compile(r"\s*ID   \S+ ")
LOCATION_PREFIX = "SUBCELLULAR LOCATION:"
EXPERIMENTAL_EVIDENCE_CODE = "ECO:0000269"
EVIDENCE_CODE = re.compile(r"ECO:\d{7}")
EVIDENCE_TAG = re.compile(r"\{[^}]*\}?")
ISOFORM_OR_CHAIN_PREFIX = re.compile(r"\s*(\[.*?\]|Isoform [^:.]+):", re.DOTALL)
SENTENCE = re.compile(r"(?:[^.{]|\{[^}]*\}?|\.(?=[^\s;]))+")


class LocationAnnotation(NamedTuple):
    location: str
    evidence_codes: tuple[str, ...]
    """The distinct ECO codes of the location, without those of its topology."""
    is_isoform_specific: bool
    """Whether it applies only to one isoform or chain."""


def read_sheet(
    input_file: InputFile, identifiers: IdentifierIndex, column_name: str | None = None
) -> Sheet:
    """Return a multi-column table. A flat file gets the column names of UniProt's TSV export."""
    if not FLAT_FILE_START.match(input_file.get_text_prefix()):
        return Sheet.from_file(input_file, identifiers, multicolumn=True, column_name=column_name)
    text = re.sub(r"(?m)^\s*\n", "", input_file.decode_text() + "\n")
    try:
        table = pd.DataFrame(map(_convert_record_to_row, SwissProt.parse(io.StringIO(text))))
    except (ValueError, AssertionError, IndexError) as error:
        raise InputError(
            f"{input_file.name} is an invalid or truncated UniProt flat file: {error}."
        ) from error
    return Sheet.from_frame(table, input_file.name)


def parse_location_text(text: str) -> list[LocationAnnotation]:
    """Return the locations in UniProt's SUBCELLULAR LOCATION comments, ignoring their notes."""
    annotations = []
    # A note can contain "subcellular location:", so an upper-case prefix takes precedence.
    flags = re.NOFLAG if LOCATION_PREFIX in text else re.IGNORECASE
    for comment in re.split(LOCATION_PREFIX, " ".join(text.split()), flags=flags):
        isoform = ISOFORM_OR_CHAIN_PREFIX.match(comment)
        body = re.split("Note=", comment[isoform.end() if isoform else 0 :], flags=re.IGNORECASE)[0]
        for sentence in SENTENCE.findall(body):
            # A semicolon starts the topology or orientation, which has separate evidence.
            tagged_location = re.split(r";(?![^{]*\})", sentence)[0]
            if location := EVIDENCE_TAG.sub("", tagged_location).strip():
                codes = tuple(dict.fromkeys(EVIDENCE_CODE.findall(tagged_location.upper())))
                annotations.append(LocationAnnotation(location, codes, bool(isoform)))
    return annotations


def _convert_record_to_row(record: SwissProt.Record) -> dict[str, str]:
    full_name = re.search(r"Full=([^;{]+)", record.description)
    location_comments = [text for text in record.comments if text.startswith(LOCATION_PREFIX)]
    return {
        "Entry": record.accessions[0],
        "Entry Name": record.entry_name,
        "Protein names": full_name[1] if full_name else "",
        "Gene Names (primary)": _format_gene_names(record, "Name"),
        "Gene Names (synonym)": _format_gene_names(record, "Synonyms"),
        "Gene Names (ORF)": _format_gene_names(record, "OrderedLocusNames", "ORFNames"),
        "Secondary accessions": " ".join(record.accessions[1:]),
        "Sequence": record.sequence,
        "Subcellular location [CC]": " ".join(location_comments),
        "Gene Ontology IDs": _format_cross_references(record, "GO"),
        "Ensembl": _format_cross_references(record, "Ensembl", id_count=3),
        **{
            database: _format_cross_references(record, database)
            for database in ("GeneID", "RefSeq", "KEGG", "STRING")
        },
        "Organism (ID)": next(iter(record.taxonomy_id), ""),
    }


def _format_gene_names(record: SwissProt.Record, *fields: str) -> str:
    values = (gene.get(field, []) for gene in record.gene_name for field in fields)
    text = " ".join(value if isinstance(value, str) else " ".join(value) for value in values)
    return re.sub(rf"{EVIDENCE_TAG.pattern}|ECO:\S+", "", text).strip()


def _format_cross_references(record: SwissProt.Record, database: str, id_count: int = 1) -> str:
    """Return the first `id_count` ids of each cross-reference to `database`, space-separated."""
    return " ".join(
        value.split(" ")[0].rstrip(".")
        for name, *values in record.cross_references
        if name == database
        for value in values[:id_count]
    )
