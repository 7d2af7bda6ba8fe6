"""Detection of the process, function and pathway terms whose names contain a compartment."""

import re

import pandas as pd

from subloc.core.datasets.reference import get_pathway_names, read_go_ontology

REFERENCE_NAMES_DIGEST = "cc63106f926ab3ec"
"""The SHA-256 prefix of the bundled GO and KEGG name files, which a test keeps current.

Cache keys cover this module's source, so they change whenever those files do.
"""

# Both patterns match lower-case words separated by single spaces.
ORGANELLE_PATTERN = re.compile(
    r"mitochondri|peroxisom|lysosom|vacuol|endosom|golgi|reticulum|microsom|sarcoplasm"
    r"|\b(?:er|erad|ergic|ecm)\b|(?:mito|pexo|reticulo|nucleo|lyso|ribo)phagy"
    r"|nucleus|nuclei\b|nuclear|nucleol(?:us|ar|i)\b|nucleoplasm|chromosom|chromatin"
    r"|kinetochor|centromer|cytoplasm|cytosol|ribosom|lipid droplet"
    r"|cytoskelet|microtubul|(?:actin|intermediate) filament|stress fib(?:er|re)"
    r"|centrosom|centriol|spindle|midbody|\bcili|flagell|axonem"
    r"|vesic[lu]|granule|melanosom|phagosom|\b(?:pro)?acrosom"
    r"|\b(?:endo|inter)?membrane|cell (?:surface|cortex|projection|periphery|wall)"
    r"|extracellular|\bsecreted\b|junction|desmosom|synap[st]|focal adhesion"
    r"|lamellipodi|filopodi|podosom|microvill|\bp bod(?:y|ies)\b|cajal bod"
    r"|plastid|(?:chloro|chromo|amylo|tono|apico|apo)plast|thylakoid|plasmodesm|periplasm"
    r"|glyoxysom|glycosom|hydrogenosom|rhoptr|micronem"
)
HOMONYM_PATTERN = re.compile(
    # Anatomy and cell types.
    r"(?:abducens|caudate|cochlear|facial|geniculate|hypoglossal|neural|olivary|retrotrapezoid"
    r"|sensory|vestibular) nucleus|nucleus accumbens|(?:mono|multi|polymorpho)nuclear"
    r"|\b(?:kupffer s|optic|otic|renal|seminal) vesicle|granule cell"
    r"|ciliary (?:body|neurotrophic)"
    # Structures of nucleic acids.
    r"|(?:crossover|dna|exon exon|holliday|way) junction"
    # Proteins and products that are named after a compartment.
    r"|peroxisome proliferator|extracellular signal regulated|non ?ribosomal"
)
"""Phrases in which a word of ORGANELLE_PATTERN does not denote the protein's compartment."""

KEGG_ID_PATTERN = r"^(?:[a-z]{2,4})?(\d{5})\b"
ORGANELLE_PATHWAY_NUMBERS = {
    "00062",  # Fatty acid elongation, formerly "in mitochondria"
    "03082",  # ATP-dependent chromatin remodeling
    "04137",  # Mitophagy
    "04139",  # Mitophagy, yeast
    "04613",  # Neutrophil extracellular trap formation
    "04721",  # Synaptic vesicle cycle
    *("04724", "04725", "04726", "04727", "04728"),  # the five kinds of synapse
    "04820",  # Cytoskeleton in muscle cells
}
"""KEGG pathways that are named after a compartment, but not in the bundled names."""


def contains_organelle(name: str) -> bool:
    """Return whether `name` contains a compartment, ignoring letter case and punctuation."""
    words = re.sub(r"[\W_]+", " ", name.lower())
    return bool(ORGANELLE_PATTERN.search(HOMONYM_PATTERN.sub(" ", words)))


def is_organelle_term(terms: pd.Series, names: pd.Series | None = None) -> pd.Series:
    """Return a mask of the `terms` that name a compartment.

    A term is matched by its own text and by its entry in `names`, which has the index of `terms`.
    If that entry is missing or empty, the bundled GO or KEGG name applies.
    """
    distinct_terms = pd.Series(terms.unique(), dtype=str)
    go_names = distinct_terms.str.upper().map(read_go_ontology()["name"])
    numbers = distinct_terms.str.lower().str.extract(KEGG_ID_PATTERN, expand=False)
    pathway_names = numbers.map(get_pathway_names(pd.Index(numbers.dropna().unique())))
    is_match = _match_names(go_names) | _match_names(pathway_names)
    mask = terms.isin(distinct_terms[is_match | numbers.isin(ORGANELLE_PATHWAY_NUMBERS)])
    if names is not None:
        mask = mask.where(names.isna() | (names == ""), _match_names(names))
    return mask | _match_names(terms)


def _match_names(names: pd.Series) -> pd.Series:
    return names.isin([name for name in names.dropna().unique() if contains_organelle(name)])
