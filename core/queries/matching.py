"""Matching of a list's identifiers within one organism, never by another organism's name."""

from collections.abc import Sequence

from subloc.core.datasets.identifiers import IdentifierIndex, Match
from subloc.core.datasets.organisms import HUMAN, Organism, find_stated_organism, read_orthologs
from subloc.core.queries.lists import Query
from subloc.core.queries.organism_detection import find_source_organisms, list_other_indexes


def match_queries(
    queries: Sequence[Query], index: IdentifierIndex, model_index: IdentifierIndex
) -> list[Match]:
    """Match each query in `index`, unless its row or its identifier is of another organism."""
    matches, organism = index.resolve([query.name for query in queries]), index.organism
    unknown = [
        query
        for query, match in zip(queries, matches, strict=True)
        if match.status == "not_found" and not match.alias
    ]
    sources = _find_sources(list({query.name for query in unknown}), index, model_index)
    gene_names = list({query.gene_name for query in unknown})
    fallbacks = dict(zip(gene_names, index.resolve(gene_names), strict=True))
    homonym_notes = _find_homonyms(matches, index) if organism == HUMAN else {}

    def revise_match(query: Query, match: Match) -> Match:
        if match.status == "invalid":
            return match
        source = sources.get(query.name) or query.organism
        if organism and source and source != organism:
            note = f"A protein of {source.name}, in a list of {organism.name}."
            return Match("", "not_found", f"{note} Give it separately, or give its sequence.")
        if match.name in homonym_notes and not query.organism:
            return Match("", "not_found", homonym_notes[match.name])
        if match.alias or (fallback := fallbacks[query.gene_name]).status != "ok":
            return match
        if source or find_stated_organism(query.name):
            note = f"{query.name} is unknown, so its row's gene name {query.gene_name} was used."
            return fallback._replace(note=f"{note} {fallback.note}".strip())
        note = f"Its gene name {query.gene_name} is used only if `organism` or its row names one."
        return match._replace(note=f"{match.note} {note}")

    return list(map(revise_match, queries, matches, strict=True))


def _find_sources(
    names: list[str], index: IdentifierIndex, model_index: IdentifierIndex
) -> dict[str, Organism]:
    """Return the other organism that each of `names` belongs to, the model's included."""
    sources = find_source_organisms(names, index)
    if index is not model_index and model_index.organism:
        for name, match in zip(names, model_index.resolve(names), strict=True):
            if match.alias and match.alias.kind == "accession":
                sources[name] = model_index.organism
    return sources


def _find_homonyms(matches: Sequence[Match], index: IdentifierIndex) -> dict[str, str]:
    """Return a note for each human synonym that is spelled exactly like an unrelated gene."""
    synonyms = {
        match.name: match.accession
        for match in matches
        if match.accession and match.alias and not match.is_strong
        if match.name.istitle() and match.name != match.alias.spelling
    }
    organisms_by_name: dict[str, list[Organism]] = {}
    for organism, other_index in list_other_indexes(index).items() if synonyms else ():
        for name in synonyms.keys() & other_index.symbols.keys():
            organisms_by_name.setdefault(name, []).append(organism)
    return {
        name: f"{name} is a gene of {organisms[0].name}, unrelated to "
        f"{index.format_protein(synonyms[name])}, which has that synonym. Choose with `organism`."
        for name, organisms in organisms_by_name.items()
        if not any(synonyms[name] in read_orthologs(each).get(name, ()) for each in organisms)
    }
