"""Location classes, and the rules that map UniProt's location terms to them."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from subloc.core.datasets.reference import (
    DEFAULT_CLASS_RULES_PATH,
    read_location_parents,
    read_location_vocabulary,
)
from subloc.core.errors import InputError
from subloc.core.formats.cell_values import PLACEHOLDERS, require_cells
from subloc.core.formats.table_reader import read_table

MAX_CLASSES = 100
DEEPLOC_CLASSES = {
    "Cytoplasm": "Cytoplasm",
    "Nucleus": "Nucleus",
    "Extracellular": "Extracellular space or cell surface",
    "Cell membrane": "Biological membrane",
    "Mitochondrion": "Mitochondrion",
    "Plastid": "",
    "Endoplasmic reticulum": "Endoplasmic reticulum",
    "Lysosome/Vacuole": "Vacuole",
    "Golgi apparatus": "Golgi apparatus",
    "Peroxisome": "Peroxisome",
}
"""The default class that corresponds to each class of DeepLoc 2, in the order of its columns."""
PARENT_CLASSES = {
    "Nucleolus": "Nucleus",
    "Nuclear periphery": "Nucleus",
    "Microtubule cytoskeleton": "Cytoplasm",
}
"""The broader class that replaces each of these in a comparison with a tool that lacks it."""

GENERIC_TERMS = ("Membrane", "Endomembrane system", "Cell envelope", "Host cell", "Host membrane")
"""Terms that span several compartments, so that their descendants do not inherit their class."""
NUCLEOID_TERM = "Cytoplasm, nucleoid"

type Tokens = tuple[str, ...]


class LocationRules:
    """A table of rules that map locations to classes.

    A UniProt term gets the class of the longest rule that is a prefix of it. Any other text must
    equal a rule or a class name, so "Nucleus or cytosol" has no class.
    """

    def __init__(self, path: Path) -> None:
        table = read_table(path, ["location", "class"])
        require_cells(table, path.name, "location", "class")
        class_by_name: dict[Tokens, str] = {}
        class_by_rule: dict[Tokens, str] = {}
        for line, location, spelling in table.itertuples():
            class_name = class_by_name.setdefault(_tokenize_location(spelling), spelling)
            if class_by_rule.setdefault(_tokenize_location(location), class_name) != class_name:
                raise InputError(f"{path.name}, line {line}: {location!r} has two classes.")
        if len(class_by_name) > MAX_CLASSES:
            raise InputError(f"{path.name} is over the limit of {MAX_CLASSES} classes.")
        class_by_term = {}
        for term, term_path in read_location_vocabulary().to_numpy():
            tokens = _tokenize_location(term_path)
            prefixes = (tokens[:length] for length in range(len(tokens), 0, -1))
            class_name = next((class_by_rule[key] for key in prefixes if key in class_by_rule), "")
            class_by_term[_tokenize_location(term)] = class_by_term[tokens] = class_name
        self._class_by_tokens = class_by_term | class_by_name | class_by_rule

    def classify_cell(self, cell: str) -> list[tuple[str, str]]:
        """Return each location in `cell` with its class, which is empty if no rule applies."""
        if self._is_known(cell):
            entries = [cell]
        else:
            entries = re.split(r"[;|]|\.(?:\s|$)", re.sub(r"\{[^{}]*\}", "", cell))
        locations: list[str] = []
        for entry in filter(None, map(str.strip, entries)):
            # A comma separates either the levels of one UniProt term or several terms.
            items = re.split(r"\s*(?:,|/|\band\b)\s*", entry)
            is_list = not self._is_known(entry) and all(map(self._is_known, items))
            locations += items if is_list else [entry]
        return [
            (location, self.get_class(location))
            for location in locations
            if location.upper() not in {*PLACEHOLDERS, "UNKNOWN"}
        ]

    def get_class(self, location: str) -> str:
        """Return the class of one location, or an empty string if no rule applies."""
        return self._class_by_tokens.get(_tokenize_location(location), "")

    def _is_known(self, location: str) -> bool:
        return _tokenize_location(location) in self._class_by_tokens


def classify_uniprot_terms(terms: Iterable[str], *, has_mitochondria: bool) -> dict[str, str]:
    """Return a class for each UniProt term, including one that is newer than the vocabulary.

    A term without a default rule gets the class of its parent in UniProt's hierarchy, and a root
    is its own class. The nucleoid is mitochondrial only if `has_mitochondria`.
    """
    rules, parents_by_term = LocationRules(DEFAULT_CLASS_RULES_PATH), read_location_parents()

    def classify_term(term: str) -> str:
        is_cytoplasmic_nucleoid = term == NUCLEOID_TERM and not has_mitochondria
        if not is_cytoplasmic_nucleoid and (class_name := rules.get_class(term)):
            return class_name
        if prefix := term.rpartition(", ")[0]:
            return classify_term(prefix)
        parents = (each for each in parents_by_term.get(term, ()) if each not in GENERIC_TERMS)
        return next(map(classify_term, parents), term)

    return {term: classify_term(term) for term in terms}


def join_classes_by_accession(pairs: pd.DataFrame) -> pd.Series:
    """Return the sorted, distinct values of `class` for each `accession`, joined by "|"."""
    sorted_pairs = pairs.drop_duplicates(["accession", "class"]).sort_values("class")
    return sorted_pairs.groupby("accession")["class"].agg("|".join)


def _tokenize_location(location: str) -> Tokens:
    return tuple(re.findall(r"[^\s,]+", location.casefold().strip().removesuffix(".")))
