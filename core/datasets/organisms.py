"""The organisms that subloc recognizes, with their bundled identifiers and human orthologs."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from subloc.core.datasets.registry import HUMAN as HUMAN_DATASET
from subloc.core.errors import InputError

DATA_DIRECTORY = Path(__file__).resolve().with_name("other_organisms")


@dataclass(frozen=True)
class Organism:
    taxon: int | None
    name: str
    mnemonic: str = ""
    """The suffix of its UniProt entry names."""
    name_pattern: str = ""
    """Its other names and taxa."""
    id_pattern: str = ""
    """The identifiers, and the prefixes of genome builds, that only it has."""


HUMAN = Organism(
    9606, "human", "HUMAN", r"h(omo|\.) ?sapiens", r"ENS[GPT]\d{11}|(GRCh3\d|hg\d\d)[-_]"
)
MOUSE = Organism(
    10090, "mouse", "MOUSE", r"m(us|\.) ?musculus", r"ENSMUS[GPT]|MGI:|(GRCm3\d|mm\d\d?)[-_]"
)
RAT = Organism(10116, "rat", "RAT", r"r(attus|\.) ?norvegicus", r"ENSRNO[GPT]|RGD:")
OTHER_ORGANISMS = (
    MOUSE,
    RAT,
    Organism(7955, "zebrafish", "DANRE", r"d(anio|\.) ?rerio", r"ENSDAR[GPT]|ZDB-"),
    Organism(
        7227,
        "fly",
        "DROME",
        r"fruit ?fly|d(rosophila|\.) ?melanogaster|drosophila$",
        r"FB(gn|pp|tr)\d",
    ),
    Organism(6239, "worm", "CAEEL", r"c(aenorhabditis|\.) ?elegans", r"WBGene\d"),
    Organism(9913, "cow", "BOVIN", r"cattle|bovine|b(os|\.) ?taurus", r"ENSBTA[GPT]"),
    Organism(
        559292,
        "yeast",
        "YEAST",
        r"4932|(budding|baker.s) yeast|s(accharomyces|\.) ?cerevisiae",
        r"Y[A-P][LR]\d{3}[WC](-[A-Z])?$",
    ),
    Organism(3702, "Arabidopsis", "ARATH", r"a(rabidopsis|\.) ?thaliana", r"AT[1-5CM]G\d{5}"),
    Organism(83333, "E. coli", "ECOLI", r"562|511145|e(scherichia|\.) ?coli", r"(?-i:b)\d{4}$"),
)
ORGANISMS = (HUMAN, *OTHER_ORGANISMS)
UNIDENTIFIED = Organism(None, "an unidentified organism")

_ID_PATTERN = re.compile(
    "|".join(f"(?P<{each.mnemonic}>{each.id_pattern}|{each.taxon}\\.[A-Z])" for each in ORGANISMS),
    re.IGNORECASE,
)
_ENSEMBL_ID = re.compile(r"(ENS[A-Z]{3})[GPT]\d{11}")
_HEADER_FIELD = re.compile(r"\bOS=(.+?)(?= [A-Z]{2}=|;|$)|\bOX=(\d+)")
_ENTRY_NAME = re.compile(r"(?:^|\|)[A-Z\d]{1,10}_([A-Z9][A-Z]{2}[A-Z\d]{2}|RAT|PIG)(?=$|[\s;|])")


def get_organism(text: str | int) -> Organism:
    """Return the organism with this name, mnemonic or taxon; an unregistered one keeps the text."""
    text = str(text).strip().removesuffix(".0")
    name = re.sub(r"(?i)^(ncbi)?(taxon|taxid):\s*", "", text).replace("_", " ")
    for organism in ORGANISMS:
        names = f"{organism.taxon}|{organism.name}|{organism.mnemonic}|{organism.name_pattern}"
        if re.match(rf"(?i)({names})\b", name):
            return organism
    return Organism(int(name), f"taxon {name}") if name.isdecimal() else Organism(None, text)


def parse_organism(text: str | int, dataset_organism: Organism | None) -> Organism:
    """Return the organism for the parameter `organism`, which must be one that can be resolved."""
    if (organism := get_organism(text)) not in (*ORGANISMS, dataset_organism):
        names = ", ".join(f"{each.name} ({each.taxon})" for each in ORGANISMS)
        raise InputError(
            f"`organism` {text!r} has no bundled identifiers; choose from {names}. For any other "
            "organism, give the sequences."
        )
    return organism


def find_stated_organism(text: str) -> Organism | None:
    """Return the organism that an identifier or a FASTA header specifies by its syntax."""
    if match := _ID_PATTERN.match(text):
        return _get_cached_organism(match.lastgroup or "")
    if match := _ENSEMBL_ID.match(text):
        return Organism(None, f"the species with the Ensembl prefix {match[1]}")
    if "=" in text and (match := _HEADER_FIELD.search(text)):
        return _get_cached_organism(match[1] or match[2])
    match = _ENTRY_NAME.search(text) if "_" in text else None
    return _get_cached_organism(match[1]) if match else None


@cache
def read_human_aliases() -> pd.DataFrame:
    """Return `accession`, `alias` and `kind` for the whole human proteome."""
    names = ("aliases.tsv.gz", "more_aliases.tsv.gz")
    return pd.concat(
        [_read_tsv(HUMAN_DATASET.directory / name) for name in names], ignore_index=True
    )


@cache
def read_gene_aliases() -> pd.DataFrame:
    """Return `taxon_id`, `symbol`, `alias` and `kind` for the other organisms' genes."""
    return _read_tsv(DATA_DIRECTORY / "aliases.tsv.gz")


@cache
def read_orthologs(organism: Organism) -> dict[str, dict[str, int]]:
    """Return each gene's human orthologs, best first, with the number of agreeing databases."""
    table = _read_tsv(DATA_DIRECTORY / "orthologs.tsv.gz")
    table = table[table["taxon_id"] == organism.taxon]
    table = table.sort_values("support_count", ascending=False, kind="stable")
    orthologs: dict[str, dict[str, int]] = {}
    for symbol, accession, support in table.iloc[:, 1:].to_numpy().tolist():
        orthologs.setdefault(symbol, {}).setdefault(accession, support)
    return orthologs


_get_cached_organism = cache(get_organism)


def _read_tsv(path: Path) -> pd.DataFrame:
    """Read a bundled table with Arrow, which is faster than `read_table`."""
    options = csv.ConvertOptions(column_types={"alias": pa.string(), "symbol": pa.string()})
    return csv.read_csv(
        path, None, csv.ParseOptions(delimiter="\t", quote_char=False), options
    ).to_pandas()
