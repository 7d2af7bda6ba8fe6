"""Resolution of queries to proteins: of the model's organism, through orthologs, or by sequence."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple, Protocol

from subloc.core.datasets.identifiers import (
    UNKNOWN_NOTE,
    IdentifierIndex,
    Match,
    Status,
    get_gene_index,
)
from subloc.core.datasets.organisms import (
    HUMAN,
    MOUSE,
    RAT,
    Organism,
    read_gene_aliases,
    read_orthologs,
)
from subloc.core.errors import InputError
from subloc.core.queries.lists import Query
from subloc.core.queries.matching import match_queries
from subloc.core.queries.organism_detection import detect_organisms

MAX_NAMED_ORTHOLOGS = 6
MAX_RESIDUES, SHORT_LENGTH = 100_000, 30
MAX_RARE_LETTER_SHARE = 0.06
"""The maximum share of B, J, O, U and Z, which are an eighth of English text."""
PARTIAL_HEADER = re.compile(
    r"5.?prime.?partial|\bpartial\b|\bfragment\b|type:internal", re.IGNORECASE
)
MIN_RELATIVE_SUPPORT = 0.5
"""An ortholog is kept if its database count exceeds this share of the gene's maximum."""


class ProteinCatalog(Protocol):
    """The lookups of a model's proteins that query resolution requires."""

    @property
    def identifiers(self) -> IdentifierIndex: ...

    @property
    def accessions_by_sequence(self) -> Mapping[str, Sequence[str]]: ...

    def get_ranked_locations(self, accessions: Sequence[str]) -> Mapping[str, Sequence[str]]:
        """Return the predicted classes of each protein, the most probable first."""


class ResolvedQuery(NamedTuple):
    query: str
    status: Status = "ok"
    note: str = ""
    accession: str = ""
    """The queried protein's accession. It is in the model unless `ortholog` is set."""
    taxon: int | None = None
    sequence: str = ""
    """Set only for a protein that the model does not have."""
    symbol: str = ""
    ortholog: str = ""
    """Both are set only for another organism's gene, which is predicted through this accession."""

    @property
    def model_accession(self) -> str:
        """The known protein whose prediction applies, if any."""
        return (self.ortholog or self.accession) if self.status == "ok" else ""

    @property
    def protein_key(self) -> str:
        """A key that is equal for all queries that resolve to the same protein."""
        return f"gene {self.symbol}" if self.ortholog else self.sequence or self.accession


def resolve_queries(
    queries: Sequence[Query], catalog: ProteinCatalog, organism: Organism | None
) -> tuple[list[ResolvedQuery], list[Organism | None]]:
    """Return the resolved queries and their organism, or several that give the same predictions.

    Raises:
        InputError: If two organisms are about as likely and give different results.
    """
    named = [query for query in queries if query.sequence is None]
    stated = Counter(query.organism for query in named if query.organism)
    model_organism = catalog.identifiers.organism
    if organism:
        # `organism` overrides the rows' organisms, unless the table has more than one.
        named = [
            q if q.organism and len(stated) > 1 else q._replace(organism=organism) for q in named
        ]
        candidates: list[Organism | None] = [organism]
    elif 2 * stated.total() > len(named):
        majority = max(stated, key=lambda each: (stated[each], each == model_organism))
        candidates = [majority if model_organism else None]
    else:
        candidates = detect_organisms([query.name for query in named], catalog.identifiers)
    results = {each: _resolve_identifiers(named, catalog, each) for each in candidates}
    _require_same_results(results)
    if model_organism in results:
        candidates = [model_organism]
    named_rows = iter(results[candidates[0]])
    rows = []
    for query in queries:
        row = next(named_rows) if query.sequence is None else _resolve_sequence(query, catalog)
        if row.ortholog and len(candidates) > 1:
            row = row._replace(accession="", taxon=None)
        rows.append(row._replace(note=f"{query.note} {row.note}".strip()) if query.note else row)
    return rows, candidates


def resolve_all_genes(organism: Organism, catalog: ProteinCatalog) -> list[ResolvedQuery]:
    """Return every gene of another organism that has a human ortholog."""
    return _resolve_identifiers(list(map(Query, read_orthologs(organism))), catalog, organism)


def _require_same_results(results: Mapping[Organism | None, Sequence[ResolvedQuery]]) -> None:
    (best, best_rows), *others = results.items()
    for other, rows in others:
        pairs = {
            (a.model_accession, b.model_accession) for a, b in zip(best_rows, rows, strict=True)
        }
        if {best, other} == {MOUSE, RAT}:  # a symbol is one gene in both, whichever has the data
            pairs = set(filter(all, pairs))
        if any(a != b for a, b in pairs):
            first, second = (
                each.name if each else "the model's organism" for each in (best, other)
            )
            raise InputError(
                f"These identifiers fit {first} about as well as {second}, and the results differ. "
                "Choose one with `organism`."
            )


def _resolve_identifiers(
    queries: Sequence[Query], catalog: ProteinCatalog, organism: Organism | None
) -> list[ResolvedQuery]:
    model_index = catalog.identifiers
    if organism is None or organism == model_index.organism:
        taxon = organism.taxon if organism else None
        return [
            ResolvedQuery(query.name, status, note, accession, taxon if accession else None)
            for query, (accession, status, note, *_) in zip(
                queries, match_queries(queries, model_index, model_index), strict=True
            )
        ]
    if model_index.organism == HUMAN and read_orthologs(organism):
        matches = match_queries(queries, get_gene_index(organism), model_index)
        return _map_to_orthologs(queries, matches, organism, catalog)
    note = f"The list is of {organism.name}, whose identifiers this model lacks. Give the sequence."
    return [ResolvedQuery(query.name, "not_found", note) for query in queries]


def _map_to_orthologs(
    queries: Sequence[Query], matches: Sequence[Match], organism: Organism, catalog: ProteinCatalog
) -> list[ResolvedQuery]:
    """Resolve each matched gene to its best human ortholog, if the others agree with that one."""
    index = catalog.identifiers
    orthologs = _select_orthologs({match.accession for match in matches}, organism, index)
    compared = {accession for each in orthologs.values() if len(each) > 1 for accession in each}
    locations = catalog.get_ranked_locations(sorted(compared))

    def resolve_gene(query: Query, match: Match) -> ResolvedQuery:
        def build_row(status: Status, note: str) -> ResolvedQuery:
            return ResolvedQuery(query.name, status, f"{match.note} {note}".strip())

        if match.status != "ok":
            note = f"Not a known gene of {organism.name} with a human ortholog. Give its sequence."
            return ResolvedQuery(query.name, match.status, match.note.replace(UNKNOWN_NOTE, note))
        if not orthologs.get(symbol := match.accession):
            note = f"{symbol} of {organism.name} has no human ortholog in the bundled table."
            return build_row("not_found", f"{note} Give its sequence.")
        best, *others = orthologs[symbol]
        names = ", ".join(map(index.format_protein, orthologs[symbol][:MAX_NAMED_ORTHOLOGS]))
        if any(locations[best][0] not in locations[other] for other in others):
            note = f"Its human orthologs {names} differ in location. Give its sequence."
            return build_row("ambiguous", note)
        note = f"Predicted from the human ortholog {index.format_protein(best)}."
        is_accession = match.alias is not None and match.alias.kind == "accession"
        accession = (
            match.name.upper() if is_accession else _read_gene_accessions(organism).get(symbol, "")
        )
        row = build_row("ok", f"{note} Its orthologs agree: {names}." if others else note)
        return row._replace(accession=accession, taxon=organism.taxon, symbol=symbol, ortholog=best)

    return list(map(resolve_gene, queries, matches, strict=True))


def _select_orthologs(
    symbols: set[str], organism: Organism, index: IdentifierIndex
) -> dict[str, list[str]]:
    """Return each gene's well-supported orthologs in `index`, the best first."""
    orthologs, supports = {}, read_orthologs(organism)
    for symbol in symbols & supports.keys():
        min_support = MIN_RELATIVE_SUPPORT * max(supports[symbol].values())
        orthologs[symbol] = [
            accession
            for accession, support in supports[symbol].items()
            if support > min_support and accession in index.symbols
        ]
    return orthologs


@cache
def _read_gene_accessions(organism: Organism) -> dict[str, str]:
    """Return the accession of each gene that has exactly one reviewed protein."""
    aliases = read_gene_aliases()
    rows = aliases[(aliases["taxon_id"] == organism.taxon) & (aliases["kind"] == "accession")]
    rows = rows.drop_duplicates("symbol", keep=False)
    return dict(zip(rows["symbol"].tolist(), rows["alias"].tolist(), strict=True))


def _resolve_sequence(query: Query, catalog: ProteinCatalog) -> ResolvedQuery:
    """Resolve by exact sequence. The header only breaks ties between identical sequences."""
    sequence, index = (query.sequence or "").rstrip("*."), catalog.identifiers
    if accessions := catalog.accessions_by_sequence.get(sequence):
        words = [query.name, *re.split(r"[\s|=]+", query.header)[:30]] if accessions[1:] else []
        named = (
            [m.accession for m in index.resolve(words) if m.accession in accessions]
            if words
            else []
        )
        chosen = [*named, *accessions][0]
        others = ", ".join(accession for accession in accessions if accession != chosen)
        note = f"The same sequence as {others}." if others else ""
        return ResolvedQuery(
            query.name, "ok", note, chosen, index.organism.taxon if index.organism else None
        )
    if error := _find_sequence_error(sequence):
        return ResolvedQuery(query.name, "invalid", error)
    notes = []
    if stop := re.search(r"[*.]", sequence):
        notes.append(
            f"A stop at position {stop.start() + 1} was read as an unknown residue; the protein "
            "may end there."
        )
    if not sequence.startswith("M") or PARTIAL_HEADER.search(query.header):
        notes.append("The start may be missing, and with it any signal there.")
    if len(sequence) < SHORT_LENGTH:
        notes.append(f"It has under {SHORT_LENGTH} residues, unlike most training proteins.")
    return ResolvedQuery(query.name, note=" ".join(notes), sequence=re.sub(r"[*.]", "X", sequence))


def _find_sequence_error(sequence: str) -> str:
    if not sequence:
        return "No sequence."
    if invalid := re.search(r"[^A-Z*.]", sequence):
        return f"{invalid[0]!r} is not a residue."
    if len(sequence) > MAX_RESIDUES:
        return f"Over the limit of {MAX_RESIDUES:,} residues."
    if len(sequence) >= 10 and len(re.findall("[ACGTUN]", sequence)) >= 0.95 * len(sequence):
        return "It looks like DNA or RNA. Translate it first."
    if 2 * len(re.findall(r"[X*.]", sequence)) > len(sequence):
        return "Most of its residues are unknown."
    if len(re.findall("[BJOUZ]", sequence)) > max(MAX_RARE_LETTER_SHARE * len(sequence), 1):
        return "It looks like text, not a protein sequence."
    return ""
