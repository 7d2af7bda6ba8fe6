"""The usual names of a table's columns, by role. Each pattern matches a normalized name in full."""

import re
import unicodedata

ID_COLUMN = re.compile(
    r"#? ?((majority|leading|razor|master|pg|official|approved|primary|hgnc|ncbi|string)[ _.]?)*"
    r"(((gene|protein|uniprot(kb)?|entrez|ensembl|entry)s?[ _.]?)+"
    r"((name|symbol|id|identifier|accession|acc?|group)s?)?( \(\w+\)|[ _]?[12ab])?"
    r"|(name|symbol|id|identifier|accession)s?|query|prey|bait)",
    re.IGNORECASE,
)
LIST_NAME = re.compile(
    r"v\d|x|(up|down)([ _-]?regulated)?|wt|ko|ctrl|control|treated"
    r"|(hit|deg|orf|list|marker|target|candidate|source|node|cluster|group|module|set)s?"
    r"[ _]?\w?\d?",
    re.IGNORECASE,
)
"""Other header names of a column that is a list of identifiers."""
DATA_COLUMN = re.compile(
    r"direction|regulation|(bio)?type|status|description|comments?|notes?|category|condition"
    r"|locations?|labels?|class|organism|species|sequence|well|plate|sample|fraction|chr(omosome)?",
    re.IGNORECASE,
)
"""Names of non-identifier columns, whose values can equal gene symbols (UP, C2, ER)."""
ENTREZ_COLUMN = r".*entrez.*|.*gene ?ids?"
HGNC_COLUMN = r"hgnc( ?ids?)?"
ORGANISM_COLUMN = r"(pg )?(organisms?|species|(ncbi )?tax(on|onomy)?)( ?(ids?|names?|\(id\)))?"
ORTHOLOG_COLUMN = r".*(ortholog|homolog).*"
FASTA_HEADER_COLUMN = r".*(fasta headers?|descriptions?)"
SEQUENCE_COLUMN = r"(protein |aa |amino acid )?seq(uence)?s?"
GENE_SET_STATISTIC_COLUMN = r"term( name| size)?|overlap|gene ?ratio|set ?size|nes"
GENE_SET_MEMBER_COLUMN = r"(lead )?genes|gene ?id|core enrichment|leading ?edge|intersections?"
"""With a statistic of gene sets, these columns contain lists, not protein groups."""


def normalize_column_name(name: str) -> str:
    return re.sub(r"[\s_.#-]+", " ", unicodedata.normalize("NFKC", name).lower()).strip()
