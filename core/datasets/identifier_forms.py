"""Identifier syntax: protein groups, and rewrite rules for prefixes and suffixes."""

import re
from functools import lru_cache
from typing import NamedTuple

MAX_IDENTIFIER_LENGTH = 300
ACCESSION = re.compile(r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}")
DECOY = re.compile(r"(?:REV|REVERSE|DECOY)_", re.IGNORECASE)
CONTAMINANT = re.compile(r"^(?:CON__|CONTAM_|CONT_|CRAP-)|(?<=^SP\|)CONT_", re.IGNORECASE)
DATABASE_ID = rf"ENS[A-Z]*\d{{11}}|[NX][MP]_\d+|{ACCESSION.pattern}"
UNIPROT_PREFIX = r"(?:sp|tr)[|_]|uniprot(?:kb)?:|up:"
DATE = re.compile(r"0?(?P<day>\d\d?)-(?P<month>[A-Z]{3})|(?P<month2>[A-Z]{3})-0?(?P<day2>\d\d?)")
GENES_BY_MONTH = {
    "MAR": ("MARCH", "MARC"),
    "SEP": ("SEPT", "SEP"),
    "OCT": ("OCT",),
    "DEC": ("DEC",),
}


class Rewrite(NamedTuple):
    pattern: str
    replacement: str
    note: str = ""
    allows_synonyms: bool = False

    def apply(self, identifier: str) -> str:
        return re.sub(self.pattern, self.replacement, identifier, flags=re.IGNORECASE)


REWRITES = (
    Rewrite(CONTAMINANT.pattern, "", "Marked as a contaminant."),
    Rewrite(rf"^(?:{UNIPROT_PREFIX})([A-Z\d-]+).*", r"\1"),
    Rewrite(
        r"^(?:GRC[hm]3\d|hg\d\d|mm\d\d?)[-_]+|^\d+\.(?=[A-Z])|^(?:geneid|entrez|ncbigene|hsa):", ""
    ),
    Rewrite(rf"^(?:\S*[_:]|\S+ ?\()?({DATABASE_ID})(?:\.\d+)?(?:[_:)]\S*| ?\(.*)?$", r"\1"),
    Rewrite(r"^(\d+)\.0+$|\.$", r"\1"),
    Rewrite(
        r"(?<=.)[-_\s:(]+(?:p?[STYK]\d++[a-z]?[-_\s,)]*){1,4}$",
        "",
        "A modified site: the whole protein was used.",
    ),
    Rewrite(rf"^({ACCESSION.pattern})-\d+$", r"\1", "An isoform: the canonical form was used."),
    Rewrite(r"^(\S+) ?\(.+\)$", r"\1"),
    Rewrite(r"(?<=\w)[.\u2010-\u2015\u2212](?=\w)", "-"),  # R writes HLA-DRA as HLA.DRA
)
"""Applied in order, each to the result of the last. An identifier's first match is used."""
FINAL_REWRITES = (
    Rewrite(r"^([A-Z].*)\.\d{1,2}$", r"\1", "Read without the suffix of a repeated name."),
    Rewrite(
        r"(?<=[A-Z])[ -](?=\d+[A-Z]?$)",
        "",
        "Read without the separator in the name.",
        allows_synonyms=True,
    ),
    Rewrite(r"(?<=[A-Z]{3}) (?=[A-Z]?\d+[A-Z]?$)", "-", allows_synonyms=True),  # Lamin-B1
)
"""Alternatives, each applied to the identifier as it was written."""


class IdentifierVariant(NamedTuple):
    """The lookup keys that one rewrite of an identifier produces."""

    names: tuple[str, ...]
    note: str = ""
    allows_synonyms: bool = True


def split_group(text: str) -> list[str]:
    """Return the members of a protein group. A header such as `sp|P04637|P53_HUMAN` is one."""
    members = []
    for member in re.split(r";|///", text):
        is_header = re.search(r"(?i)(sp|tr)\|", member)
        members += [member] if is_header else re.split(r"\||,(?!\d+(?:\D|$))", member)
    return [member for member in map(str.strip, members) if member]


@lru_cache(maxsize=2**16)
def list_variants(identifier: str) -> tuple[IdentifierVariant, ...]:
    """Return the variants of `identifier` in order of precedence, starting with itself."""
    identifier = identifier[:MAX_IDENTIFIER_LENGTH]
    variants, name, note = [IdentifierVariant((identifier,))], identifier, ""
    for rewrite in REWRITES:
        if (rewritten := rewrite.apply(name)) != name:
            name, note = rewritten, f"{note} {rewrite.note}".strip()
            variants.append(IdentifierVariant((name,), note, rewrite.allows_synonyms))
    for rewrite in FINAL_REWRITES:
        rewritten = rewrite.apply(identifier)
        if rewritten != identifier:
            names = tuple(dict.fromkeys([rewritten, rewritten.replace(".", "-")]))
            variants.append(IdentifierVariant(names, rewrite.note, rewrite.allows_synonyms))
    if date := DATE.fullmatch(identifier.upper()):
        stems = GENES_BY_MONTH.get(date["month"] or date["month2"], ())
        genes = tuple(stem + (date["day"] or date["day2"]) for stem in stems)
        variants.insert(
            1,
            IdentifierVariant(genes, "Read as a gene name that a spreadsheet turned into a date."),
        )
    return tuple(variants)


def has_accession_syntax(text: str) -> bool:
    """Return whether `text` has the syntax of a UniProt accession, or of a group of them."""
    members = split_group(DECOY.sub("", text))
    return bool(members) and all(
        any(ACCESSION.fullmatch(name) for each in list_variants(member) for name in each.names)
        for member in members
    )
