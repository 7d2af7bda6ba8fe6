"""Query sequences from text in any format: FASTA, GenPept, UniProt's flat file, or bare."""

import io
import re
import warnings
from itertools import groupby

from subloc.core.errors import InputError
from subloc.core.formats.sequences import normalize_residues

BARE_SEQUENCE = re.compile(r"[A-Za-z]{25}[A-Za-z*.]*")
FLAT_FILE_FORMATS = {r"\s*LOCUS {2,}\S": "genbank", r"\s*ID {3}\S+ +(Rev|Unrev)": "swiss"}
STANDARD_LINE_WIDTHS = (*range(50, 121, 10), 64, 72, 75, 76)
MAX_LINE_WIDTH = 150


def parse_flat_file(text: str, file_name: str) -> list[tuple[str, str]]:
    """Return the header and sequence of each record, or nothing if `text` is no flat file."""
    for signature, format_name in FLAT_FILE_FORMATS.items():
        if re.match(signature, text):
            from Bio import SeqIO

            try:
                with warnings.catch_warnings(action="ignore"):  # about the columns of a LOCUS line
                    records = list(SeqIO.parse(io.StringIO(text.strip() + "\n"), format_name))
            except (ValueError, AssertionError, IndexError) as error:
                raise InputError(f"{file_name} is an invalid flat file: {error}.") from error
            return [
                (f"{r.id} {r.description}", str(r.seq) if r.seq.defined else "") for r in records
            ]
    return []


def parse_bare_sequences(text: str) -> list[str]:
    """Return the sequences of a text that has only residues, or nothing if it has anything else.

    Lines of one width continue a sequence, until a shorter or an empty line ends it.
    """
    if not re.match(r"[\s\d]*(ORIGIN[\s\d]*)?[A-Za-z]{10}", text):
        return []
    lines = []
    for line in text.split("\n"):
        blocks = [
            word for word in line.split() if not word.isdigit() and word not in ("ORIGIN", "//")
        ]
        is_spaced_evenly = all(len(block) == 10 or len(block) > 24 for block in blocks[:-1])
        if not (is_spaced_evenly and re.fullmatch(r"[A-Za-z*.]*", "".join(blocks))):
            return []
        lines.append("".join(blocks))
    filled = [line for line in lines if line]
    if not filled or not BARE_SEQUENCE.fullmatch(filled[0]):
        return []
    width = max(map(len, filled))
    is_wrapped = width in STANDARD_LINE_WIDTHS or (
        width <= MAX_LINE_WIDTH and len(filled) > 2 and len(filled[0]) == len(filled[1]) == width
    )
    if not is_wrapped or all(line[0] in "Mm" and BARE_SEQUENCE.fullmatch(line) for line in filled):
        return (
            list(map(normalize_residues, filled))
            if all(map(BARE_SEQUENCE.fullmatch, filled))
            else []
        )
    paragraphs = [list(group) for is_filled, group in groupby(lines, bool) if is_filled]
    sequences = []
    for paragraph in [filled] if len(paragraphs) == len(filled) else paragraphs:  # double-spaced
        sequences += "".join(
            line if len(line) == width else f"{line} " for line in paragraph
        ).split()
    return (
        list(map(normalize_residues, sequences))
        if all(map(BARE_SEQUENCE.fullmatch, sequences))
        else []
    )
