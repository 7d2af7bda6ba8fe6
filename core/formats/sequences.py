"""FASTA parsing and formatting, the protein table, and residue encoding."""

import io
import re
from collections.abc import Iterable
from pathlib import Path
from statistics import mode
from typing import NamedTuple

import numpy as np
import pandas as pd

from subloc.core.arrays import Array
from subloc.core.errors import InputError
from subloc.core.formats.input_file import read_text

MAX_PROTEINS = 250_000
FASTA_START = re.compile(r"((?:[^>\r\n]*[\r\n]){0,50})[ \t]*>")
UNIPROT_HEADER = re.compile(
    r"(?:(?:sp|tr)\|(?P<accession>[^|\s]+)\|(?P<entry>\S*)|(?P<identifier>\S+))"
    r"\s*(?P<name>.*?)(?: ?\bOS=.*?)?(?: ?\bGN=(?P<symbol>\S+).*)?$",
    re.IGNORECASE,
)
HEADER_TAXON = re.compile(r"^[ \t]*>.*?\bOX=([1-9]\d*)", re.IGNORECASE | re.MULTILINE)

ALPHABET = "ACDEFGHIKLMNPQRSTVWYX"
_RESIDUE_CODES = bytes(ALPHABET.find(chr(byte)) % len(ALPHABET) for byte in range(256))


class ProteinRecord(NamedTuple):
    accession: str
    entry: str
    symbol: str
    name: str
    sequence: str


def read_proteins(path: Path) -> pd.DataFrame:
    """Return the protein table of a FASTA file, sorted by accession."""
    return parse_proteins(read_text(path), path.name)


def parse_proteins(text: str, file_name: str) -> pd.DataFrame:
    """Return the protein table of FASTA text, sorted by accession."""
    if not (entries := parse_fasta(text, file_name)):
        raise InputError(f"{file_name} contains no FASTA record; each starts with `>`.")
    records = (_parse_record(header, sequence, file_name) for header, sequence in entries)
    return build_protein_table(records, file_name).sort_index()


def parse_fasta(text: str, file_name: str) -> list[tuple[str, str]]:
    """Return the header and the normalized sequence of each record."""
    from Bio.SeqIO.FastaIO import SimpleFastaParser  # a list of identifiers skips this import

    text = re.sub(r"(?m)^[ \t]+", "", text)
    check_protein_count(len(re.findall(r"(?m)^>", text)), file_name)
    # A title before the first record is allowed; a sequence or a misplaced ">" is not.
    preamble = re.split(r"(?m)^>", text, maxsplit=1)[0]
    if preamble != text and re.search(r">|[A-Za-z]{25}", preamble):
        raise InputError(f"{file_name} starts with a sequence whose header lacks its leading `>`.")
    return [
        (" ".join(header.split()), normalize_residues(sequence))
        for header, sequence in SimpleFastaParser(io.StringIO(text))
    ]


def build_protein_table(records: Iterable[ProteinRecord], file_name: str) -> pd.DataFrame:
    """Validate the records, and return them in their order as a table indexed by `accession`."""
    records_by_accession: dict[str, ProteinRecord] = {}
    for record in records:
        if record.accession in records_by_accession:
            raise InputError(f"{file_name} contains {record.accession} twice.")
        if not record.sequence:
            raise InputError(f"{file_name}: {record.accession} has no sequence.")
        if invalid := re.search(r"[^A-Z*]", record.sequence):
            raise InputError(
                f"{file_name}: the sequence of {record.accession} contains the invalid character "
                f"{invalid[0]!r}."
            )
        records_by_accession[record.accession] = record
    table = pd.DataFrame(list(records_by_accession.values()), columns=ProteinRecord._fields)
    return table.set_index("accession")


def check_protein_count(protein_count: int, file_name: str) -> None:
    if protein_count > MAX_PROTEINS:
        raise InputError(f"{file_name} is over the limit of {MAX_PROTEINS:,} proteins.")


def find_header_taxon(text: str) -> int | None:
    """Return the most frequent `OX=` value of the FASTA headers, or None if they have none."""
    taxa = HEADER_TAXON.findall(text)
    return int(mode(taxa)) if taxa else None


def extract_header_aliases(proteins: pd.DataFrame) -> pd.DataFrame:
    """Return `accession`, `kind` and `alias` for the symbols and entry names of a protein table."""
    names = proteins[["symbol", "entry"]].reset_index()
    return names.melt("accession", var_name="kind", value_name="alias")


def format_protein_fasta(proteins: pd.DataFrame) -> str:
    """Return a protein table as FASTA text with UniProt headers."""
    return "".join(
        f">sp|{protein.Index}|{protein.entry} {protein.name}"
        f"{f' GN={protein.symbol}' if protein.symbol else ''}\n{protein.sequence}\n"
        for protein in proteins.itertuples()
    )


def format_numbered_fasta(sequences: Iterable[str]) -> str:
    """Return FASTA text with indices as ids, because MMseqs2 and BLAST+ rewrite accessions."""
    return "".join(f">{index}\n{sequence}\n" for index, sequence in enumerate(sequences))


def normalize_residues(text: str) -> str:
    """Return the residues in upper case, without whitespace, digits, gaps or a trailing "*"."""
    return re.sub(r"[\d\s-]+", "", text).upper().removesuffix("*")


def encode_residues(sequence: str) -> Array:
    """Return the index of each residue in `ALPHABET`. Other letters get the index of X."""
    return np.frombuffer(sequence.encode().translate(_RESIDUE_CODES), np.uint8)


def truncate_middle(sequence: str, head_length: int, tail_length: int) -> str:
    """Return the two ends of a long sequence, which contain its sorting signals."""
    if len(sequence) <= head_length + tail_length:
        return sequence
    return sequence[:head_length] + sequence[-tail_length:]


def _parse_record(header: str, sequence: str, file_name: str) -> ProteinRecord:
    if (fields := UNIPROT_HEADER.match(header)) is None:
        raise InputError(f"{file_name} has a record with no identifier after its `>`.")
    accession = (fields["accession"] or fields["identifier"]).upper()
    return ProteinRecord(
        accession, fields["entry"] or "", fields["symbol"] or "", fields["name"], sequence
    )
