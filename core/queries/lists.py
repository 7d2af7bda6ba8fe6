"""Queries as they are parsed, and the splitting of a cell or a line into list items."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from subloc.core.datasets.identifiers import IdentifierIndex
from subloc.core.datasets.organisms import Organism
from subloc.core.formats.cell_values import INTEGER, NUMBER, PLACEHOLDERS
from subloc.core.formats.sequence_records import BARE_SEQUENCE
from subloc.core.formats.sequences import normalize_residues
from subloc.core.queries.layout import SAMPLE_ROWS, score_cells, select_index
from subloc.core.queries.sheets import Sheet

LIST_SYNTAX = re.compile(r"^\s*(?:[-*•]|\d+[.)]|\[\d+\])\s+|^(?:\w+\s*(?:<-|=)\s*)?c\(|\band\s")
"""Bullets, numbering, an R vector's start, and a conjunction."""
SYMBOL_PATTERN = re.compile(r"[A-Z][A-Z\d.;-]+|[A-Za-z][\w.-]*\d[\w.-]*")


class Query(NamedTuple):
    name: str
    """The identifier as it was written, or the first word of a FASTA header."""
    sequence: str | None = None
    header: str = ""
    organism: Organism | None = None
    """The organism that its row states."""
    gene_name: str = ""
    """Another name in its row, which is the fallback if `name` is unknown."""
    note: str = ""
    row_index: int | None = None
    """Its position among a table's rows."""


@dataclass(frozen=True)
class ParsedInput:
    queries: list[Query]
    notes: list[str] = field(default_factory=list)
    """The interpretation that was chosen."""
    sheet: Sheet | None = None
    """The user's table, if each of its rows is one query."""


def parse_query(text: str) -> Query:
    """Return a sequence if `text` is a run of letters longer than any name, else an identifier."""
    return Query(text, normalize_residues(text)) if BARE_SEQUENCE.fullmatch(text) else Query(text)


def split_items(cells: Sequence[str], identifiers: IdentifierIndex) -> list[list[str]]:
    """Return each cell's list items: the cell if it is one name or group, and else its words."""
    words = {cell: _split_words(cell) for cell in set(cells) if re.search(r"""[\s,/"'\[(]""", cell)}
    if not words:
        return [[cell] for cell in cells]
    index = select_index([[cell] for cell in sorted(words)[:SAMPLE_ROWS]], identifiers)
    known_with_slash = score_cells((w for each in words.values() for w in each if "/" in w), index)

    def split_slashes(word: str) -> list[str]:
        is_one_item = word in known_with_slash or word.upper() in PLACEHOLDERS
        return [word] if is_one_item else re.findall("[^/]+", word)

    words = {cell: [p for w in each for p in split_slashes(w)] for cell, each in words.items()}
    scores = score_cells([*words, *(word for each in words.values() for word in each)], index)

    def is_list(cell: str) -> bool:
        if cell in scores and "," not in cell:
            return False
        if all(re.fullmatch(INTEGER, word) for word in words[cell]):
            return bool(words[cell])
        names = (word for word in words[cell] if "," in cell or not NUMBER.fullmatch(word))
        id_count = sum(
            scores.get(name) == 1 or bool(SYMBOL_PATTERN.fullmatch(name)) for name in names
        )
        return 2 * id_count > len(words[cell])

    items = {cell: words[cell] for cell in words if is_list(cell)}
    return [items.get(cell, [cell]) for cell in cells]


def _split_words(cell: str) -> list[str]:
    """Split at spaces, commas, quotes and brackets. A protein group stays one word."""
    text = LIST_SYNTAX.sub("", re.sub(r"\s*(;|///)\s*", r"\1", cell))
    return re.findall(r"""[^\s,"'\[\]()]+""", text)
