"""Lookup of identifiers within one organism. A match requires an alias, not only valid syntax."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from math import inf
from typing import Literal, NamedTuple, Self

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from subloc.core.datasets.identifier_forms import DECOY, list_variants, split_group
from subloc.core.datasets.organisms import (
    HUMAN,
    Organism,
    get_organism,
    read_gene_aliases,
    read_human_aliases,
)
from subloc.core.formats.cell_values import PLACEHOLDERS

type Status = Literal["ok", "ambiguous", "not_found", "invalid"]

STATUS_ORDER = ("ok", "ambiguous", "not_found", "invalid")
UNKNOWN_NOTE = "Not a current accession, name or id of this dataset."
SYMBOL_KINDS = ("symbol", "hgnc_symbol")
WEAK_KINDS = ("synonym", "previous_symbol", "name")
"""Kinds of alias that give false-positive matches."""
RANK_BY_KIND = {"accession": 0, "symbol": 1, "synonym": 6, "previous_symbol": 6, "name": 7}
OTHER_RANK, REFERENCE_RANK_OFFSET = 2, 3
"""A lower rank takes precedence. Bundled human ids rank between a dataset's ids and synonyms."""


class Alias(NamedTuple):
    accession: str
    spelling: str
    kind: str


class Match(NamedTuple):
    accession: str
    """Empty unless the status is `ok`. In another organism's index it is the gene's symbol."""
    status: Status
    note: str = ""
    alias: Alias | None = None
    """The alias that matched, even if it is ambiguous or its protein is not in the dataset."""
    name: str = ""
    """The part of the identifier that matched, as it was written."""

    @property
    def is_strong(self) -> bool:
        return self.alias is not None and self.alias.kind not in WEAK_KINDS


class IdentifierIndex:
    """The `aliases` (`accession`, `alias`, `kind`) of `proteins` (`accession`, `symbol`).

    A human index also has the bundled identifiers of the whole proteome, so that a protein which
    the dataset lacks does not resolve to another that has its symbol as a synonym.
    """

    def __init__(
        self, proteins: pd.DataFrame, aliases: pd.DataFrame, taxon: int | None = None
    ) -> None:
        self.protein_count = len(proteins)
        self.symbols = dict(
            zip(proteins["accession"].tolist(), proteins["symbol"].tolist(), strict=True)
        )
        self._aliases = _build_alias_table(aliases)
        self._taxon = taxon

    @classmethod
    def from_proteins(
        cls, proteins: pd.DataFrame, aliases: pd.DataFrame, taxon: int | None = None
    ) -> Self:
        """Return an index of `aliases`, and of the proteins' own accessions and any `name`."""
        primary_aliases = [
            pd.DataFrame(
                {"accession": proteins["accession"], "alias": proteins[kind], "kind": kind}
            )
            for kind in ("accession", "name")
            if kind in proteins
        ]
        return cls(proteins, pd.concat([*primary_aliases, aliases], ignore_index=True), taxon)

    @cached_property
    def organism(self) -> Organism | None:
        """From the taxon, or else from the accessions. None if the organism is unknown."""
        if self._taxon is not None:
            return get_organism(self._taxon)
        if not (accessions := list(self.symbols)[:: self.protein_count // 200 + 1]):
            return None
        human_accessions = read_human_aliases()["accession"]
        if 2 * human_accessions[human_accessions.isin(accessions)].nunique() > len(accessions):
            return HUMAN
        aliases = read_gene_aliases()
        taxa = aliases["taxon_id"][aliases["alias"].isin(accessions)].value_counts()
        return get_organism(taxa.idxmax()) if 2 * taxa.max() > len(accessions) else None

    def resolve(self, identifiers: Sequence[str]) -> list[Match]:
        """Return a match for each identifier. A protein group matches by its best member."""
        distinct = {text: text.strip() for text in dict.fromkeys(identifiers)}
        keys = set(map(str.upper, distinct.values()))
        aliases = self._find_aliases(keys)
        groups = {t: split_group(t) for t in distinct.values() if t.upper() not in aliases}
        variants = (v for group in groups.values() for m in group for v in list_variants(m))
        aliases |= self._find_aliases({name.upper() for v in variants for name in v.names} - keys)
        matches = {
            text: self._match_group(groups.get(stripped) or [stripped], aliases)
            for text, stripped in distinct.items()
        }
        return [matches[text] for text in identifiers]

    def is_known(self, identifier: str) -> bool:
        return self.resolve([identifier])[0].alias is not None

    def format_protein(self, accession: str) -> str:
        symbol = self.symbols.get(accession, "")
        return f"{symbol} ({accession})" if symbol not in ("", accession) else accession

    def _find_aliases(self, keys: set[str]) -> dict[str, list[Alias]]:
        """Return the aliases of the lowest rank for each of the upper-case `keys`."""
        ranks: dict[str, int] = {}
        aliases: dict[str, list[Alias]] = {}

        def add_aliases(table: pa.Table, keys: set[str], rank_offset: int) -> None:
            for key, alias in _select_aliases(table, keys - {""}):
                rank = RANK_BY_KIND.get(alias.kind, OTHER_RANK)
                rank += rank_offset if rank <= OTHER_RANK else 0
                if key not in ranks or rank < ranks[key]:
                    ranks[key], aliases[key] = rank, []
                if rank == ranks[key]:
                    aliases[key].append(alias)

        add_aliases(self._aliases, keys, 0)
        weak_keys = {key for key in keys if key and ranks.get(key, inf) > OTHER_RANK}
        if weak_keys and self.organism == HUMAN:
            add_aliases(_get_human_reference(), weak_keys, REFERENCE_RANK_OFFSET)
        return aliases

    def _match_group(self, members: list[str], aliases: Mapping[str, list[Alias]]) -> Match:
        matches = [self._match_member(member, aliases) for member in members]
        if len(matches) == 1:
            return matches[0]
        # Synonyms rank last: a member that is not a protein can match one as a false positive.
        best = min(
            matches, key=lambda match: (STATUS_ORDER.index(match.status), not match.is_strong)
        )
        others = [
            member for member, match in zip(members, matches, strict=True) if match is not best
        ]
        note = f"{best.note} Also in the group: {', '.join(others)}.".strip()
        return best._replace(note=note) if best.status == "ok" else best

    def _match_member(self, member: str, aliases: Mapping[str, list[Alias]]) -> Match:
        if member.upper() in PLACEHOLDERS:
            return Match("", "invalid", "A placeholder, not an identifier.")
        if DECOY.match(member):
            return Match("", "invalid", "A decoy from a database search.")
        if found := aliases.get(member.upper()):
            return self._build_match(member, found, "")
        for names, note, allows_synonyms in list_variants(member)[1:]:
            found = [alias for name in names for alias in aliases.get(name.upper(), ())]
            if found := [
                alias for alias in found if allows_synonyms or alias.kind not in WEAK_KINDS
            ]:
                return self._build_match(names[0], found, note)
        return Match("", "not_found", UNKNOWN_NOTE)

    def _build_match(self, name: str, found: list[Alias], note: str) -> Match:
        # Symbols can differ in case alone, as the fly's Dl and dl do.
        found = [each for each in found if (each.kind, each.spelling) == ("symbol", name)] or found
        alias = found[0]
        if len(found) > 1 and len(accessions := sorted({each.accession for each in found})) > 1:
            listed = ", ".join(map(self.format_protein, accessions))
            return Match("", "ambiguous", f"{note} Could be {listed}.".strip(), alias, name)
        if alias.accession not in self.symbols:
            note = f"The human protein {alias.accession} is not in this dataset."
            return Match("", "not_found", note, alias, name)
        if alias.kind in WEAK_KINDS:
            relation = "The name" if alias.kind == "name" else "A synonym"
            note = f"{note} {relation} of {self.symbols[alias.accession] or alias.accession}."
        elif alias.kind in ("secondary_accession", "unreviewed_accession"):
            note = f"{note} Another accession of {alias.accession}."
        return Match(alias.accession, "ok", note.strip(), alias, name)


@cache
def get_gene_index(organism: Organism) -> IdentifierIndex:
    """Return the index of another organism's genes, in which a gene's symbol is its key."""
    aliases = read_gene_aliases()
    aliases = aliases[aliases["taxon_id"] == organism.taxon].rename(columns={"symbol": "accession"})
    symbols = aliases["accession"].drop_duplicates()
    genes = pd.DataFrame({"accession": symbols, "symbol": symbols})
    return IdentifierIndex(genes, aliases, organism.taxon)


@cache
def _get_human_reference() -> pa.Table:
    aliases = read_human_aliases()
    accessions = aliases["accession"].drop_duplicates()
    own = pd.DataFrame({"accession": accessions, "alias": accessions, "kind": "accession"})
    return _build_alias_table(pd.concat([own, aliases], ignore_index=True))


def _build_alias_table(aliases: pd.DataFrame) -> pa.Table:
    """Return `key`, then the fields of Alias. Arrow scans it faster than a dict could be built."""
    columns = aliases[["accession", "alias", "kind"]].astype(str)
    table = pa.table({name: pa.array(cells, pa.large_string()) for name, cells in columns.items()})
    return table.add_column(0, "key", pc.utf8_upper(table["alias"]))


def _select_aliases(table: pa.Table, keys: set[str]) -> Iterator[tuple[str, Alias]]:
    if keys:
        rows = table.filter(pc.is_in(table["key"], pa.array(keys, pa.large_string())))
        for key, *fields in zip(*rows.to_pydict().values(), strict=True):
            yield key, Alias(*fields)
