"""Parsing of non-tabular text: sequences, gene sets, or a list on one line."""

import re

from subloc.core.datasets.identifier_forms import has_accession_syntax, split_group
from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.formats.sequence_records import parse_bare_sequences, parse_flat_file
from subloc.core.formats.sequences import FASTA_START, parse_fasta
from subloc.core.queries.column_names import ID_COLUMN
from subloc.core.queries.layout import score_cells, select_index
from subloc.core.queries.lists import ParsedInput, Query, parse_query, split_items

DOCUMENT_START = re.compile(r"\s*<(!doctype|html|table|\?xml)|%PDF|\{\\rtf", re.IGNORECASE)
WORD = re.compile(r"[^\s,;]+")
MAX_GROUP_SIZE = 3
"""The most accessions on a line of their own that are one protein group, and not a list."""


def parse_text(input_file: InputFile, identifiers: IdentifierIndex) -> ParsedInput | None:
    """Return the queries of a text file, or None if it is a table or a list of lines."""
    text, file_name = input_file.decode_text(), input_file.name
    if DOCUMENT_START.match(text):
        raise InputError(f"{file_name} is a web page or a document. Save it as xlsx, CSV or text.")
    if records := parse_flat_file(text, file_name):
        return ParsedInput([_build_sequence_query(*record) for record in records])
    if start := FASTA_START.match(text):
        if _is_titled_lists(text, identifiers):
            return _parse_titled_lists(text, file_name)
        return _parse_fasta(text, start[1], file_name, identifiers)
    if sequences := parse_bare_sequences(text):
        if len(sequences) == 1:
            return ParsedInput([Query("sequence", sequences[0])])
        queries = [Query(f"sequence {n}", each) for n, each in enumerate(sequences, start=1)]
        return ParsedInput(queries, [f"Read {file_name} as {len(queries):,} sequences."])
    if input_file.suffix == ".gmt":
        return _parse_gene_sets(text, file_name)
    line = text.strip(" \t\n\xa0,;")
    return _parse_line(line, identifiers) if line and not re.search("[\t\n]", line) else None


def _build_sequence_query(header: str, sequence: str) -> Query:
    return Query(header.partition(" ")[0], sequence, header)


def _is_titled_lists(text: str, identifiers: IdentifierIndex) -> bool:
    """Return whether the records of FASTA-like text contain identifiers, and not residues."""
    words = WORD.findall(re.sub(r"(?m)^\s*>.*", "", text[:20_000]))
    symbols = [word for word in words if len(word) < 25 and not word.isdigit()]
    if len(words) < 2 or 2 * len(symbols) <= len(words):
        return False
    scores = score_cells(symbols, select_index([symbols], identifiers))
    return 2 * sum(symbol in scores for symbol in symbols) > len(words)


def _parse_titled_lists(text: str, file_name: str) -> ParsedInput:
    queries, note = [], ""
    for line in map(str.strip, text.split("\n")):
        if line.startswith(">"):
            note = f"In the list {line[1:].strip()}."
        else:
            queries += [Query(word, note=note) for word in WORD.findall(line)]
    return ParsedInput(queries, [f"Read {file_name} as titled lists of identifiers, not as FASTA."])


def _parse_fasta(
    text: str, preamble: str, file_name: str, identifiers: IdentifierIndex
) -> ParsedInput:
    titles = [line.strip() for line in preamble.split("\n") if line.strip()]
    if known := score_cells(titles, identifiers):
        raise InputError(
            f"Cannot mix identifiers and FASTA in one file: {file_name} has {min(known)!r} above "
            "its first record."
        )
    notes = [f"Read as a title in {file_name}: {'; '.join(titles)}"] if titles else []
    records = parse_fasta(text, file_name)
    return ParsedInput([_build_sequence_query(*record) for record in records], notes)


def _parse_gene_sets(text: str, file_name: str) -> ParsedInput:
    """Parse GMT, in which a line is a set's name, its description and its genes."""
    rows = [line.split("\t") for line in text.split("\n") if line.strip()]
    queries = [
        Query(gene, note=f"In the set {row[0]}.")
        for row in rows
        for gene in filter(None, map(str.strip, row[2:]))
    ]
    return ParsedInput(queries, [f"Read {file_name} as {len(rows):,} gene sets."])


def _parse_line(line: str, identifiers: IdentifierIndex) -> ParsedInput:
    member_count = len(split_group(line))
    is_one_name = member_count == 1 and identifiers.is_known(line)
    is_group = not re.search("[ ,]", line) and member_count <= MAX_GROUP_SIZE
    if is_one_name or (is_group and has_accession_syntax(line)):
        return ParsedInput([Query(line)])
    cells = [cell for cell in map(str.strip, re.split(r"[,;]", line)) if cell]
    other_names = [cell for cell in cells if not ID_COLUMN.fullmatch(cell)]
    if max(len(other_names), 1) < len(cells) and not score_cells(other_names, identifiers):
        return ParsedInput([])  # a header without rows
    items = split_items(cells, identifiers)
    return ParsedInput([parse_query(item) for each in items for item in each])
