"""Detection of the organism of a whole list of identifiers.

Each candidate organism gets a cost, which is roughly a negative log-likelihood: a prior, plus a
penalty for each identifier that it lacks, has only as a synonym, or has in another case.
"""

from collections import Counter
from collections.abc import Sequence

from subloc.core.datasets.identifiers import SYMBOL_KINDS, IdentifierIndex, Match, get_gene_index
from subloc.core.datasets.organisms import (
    HUMAN,
    OTHER_ORGANISMS,
    UNIDENTIFIED,
    Organism,
    find_stated_organism,
)

SAMPLE_SIZE = 1000
OTHER_ORGANISM_COST, MISS_COST, SYNONYM_COST = 4.0, 5.0, 1.5
CASE_COST, MAX_CASE_COST = 3.5, 8.0
"""For each symbol in another letter case, up to the cost of a wholly converted list."""
AMBIGUITY_MARGIN = 2.0
MIN_EXACT_SHARE, MIN_CONVERTED_SHARE = 0.25, 0.7
"""The share of a list that another organism must match, case-sensitively or case-insensitively."""
MIN_UNIDENTIFIED_SIZE = 5


def list_other_indexes(index: IdentifierIndex) -> dict[Organism, IdentifierIndex]:
    return {each: get_gene_index(each) for each in OTHER_ORGANISMS if each != index.organism}


def is_unique_to_organism(match: Match) -> bool:
    """Return whether the match is by a database identifier, which no two organisms share."""
    return match.is_strong and match.alias is not None and match.alias.kind not in SYMBOL_KINDS


def find_source_organisms(
    identifiers: Sequence[str], index: IdentifierIndex
) -> dict[str, Organism]:
    """Return the organism of each identifier that can belong to only one, and is not `index`'s."""
    sources = {text: source for text in identifiers if (source := find_stated_organism(text))}
    for organism, other_index in list_other_indexes(index).items() if identifiers else ():
        matches = zip(identifiers, other_index.resolve(identifiers), strict=True)
        sources |= {text: organism for text, match in matches if is_unique_to_organism(match)}
    return {text: source for text, source in sources.items() if source != index.organism}


def detect_organisms(identifiers: Sequence[str], index: IdentifierIndex) -> list[Organism | None]:
    """Return the most likely organism, followed by any that are about as likely.

    The organism of `index`, which is None if unknown, is the default.
    """
    distinct = list(dict.fromkeys(identifiers))
    sample = distinct[:: len(distinct) // SAMPLE_SIZE + 1]
    match_by_text = {
        t: m for t, m in zip(sample, index.resolve(sample), strict=True) if m.status != "invalid"
    }
    sources = find_source_organisms(
        [text for text, match in match_by_text.items() if not match.is_strong], index
    )
    for source, count in Counter(sources.values()).most_common(1):
        if count > len(match_by_text) - len(sources) - sum(
            match.alias is None for t, match in match_by_text.items() if t not in sources
        ):
            return [source]
    sample = [text for text in match_by_text if text not in sources]
    default_matches = [match_by_text[text] for text in sample]
    costs = {index.organism: _compute_default_cost(default_matches, index.organism)}
    if len(sample) < 2 or costs[index.organism] <= OTHER_ORGANISM_COST - AMBIGUITY_MARGIN:
        return [index.organism]
    is_supported = {index.organism: not _has_mostly_spurious_matches(default_matches)}
    for organism, other_index in list_other_indexes(index).items():
        matches = other_index.resolve(sample)
        known = [match for match in matches if match.alias]
        converted_count = sum(map(_differs_in_case, known))
        costs[organism] = OTHER_ORGANISM_COST + _compute_cost(matches, converted_count)
        is_supported[organism] = len(known) - converted_count >= MIN_EXACT_SHARE * len(
            sample
        ) or len(known) >= MIN_CONVERTED_SHARE * len(sample)
    ranked = sorted(costs, key=costs.__getitem__)
    close = [each for each in ranked if costs[each] < costs[ranked[0]] + AMBIGUITY_MARGIN]
    return [each for each in close if is_supported[each]] or [UNIDENTIFIED]


def _compute_cost(matches: Sequence[Match], converted_count: int) -> float:
    costs = (0 if m.is_strong else SYNONYM_COST if m.alias else MISS_COST for m in matches)
    return sum(costs) + min(CASE_COST * converted_count, MAX_CASE_COST)


def _compute_default_cost(matches: Sequence[Match], organism: Organism | None) -> float:
    """Return the default organism's cost. Mixed case is penalized only for human symbols."""
    converted = [
        m for m in matches if _differs_in_case(m) and not (m.name.islower() or m.name.isupper())
    ]
    return _compute_cost(matches, len(converted) if organism == HUMAN else 0)


def _differs_in_case(match: Match) -> bool:
    alias = match.alias
    return alias is not None and alias.kind in SYMBOL_KINDS and alias.spelling != match.name


def _has_mostly_spurious_matches(matches: Sequence[Match]) -> bool:
    """Return whether most identifiers are unknown, and most of the others are only synonyms."""
    known_count, strong_count = (
        sum(bool(m.alias) for m in matches),
        sum(m.is_strong for m in matches),
    )
    return (
        len(matches) >= MIN_UNIDENTIFIED_SIZE and 2 * strong_count < known_count < len(matches) / 2
    )
