import pytest

from subloc.core.datasets.locations import LocationRules
from subloc.core.datasets.reference import DEFAULT_CLASS_RULES_PATH


@pytest.fixture(scope="module")
def default_rules():
    return LocationRules(DEFAULT_CLASS_RULES_PATH)


@pytest.mark.parametrize(
    ("location", "expected"),
    [
        ("Cytoplasm, cytoskeleton, cilium basal body", "Flagellum or cilium"),
        ("Cytoplasm, cytoskeleton", "Cytoplasm"),
        ("Cytoplasm, cytoskeleton, spindle pole", "Microtubule cytoskeleton"),
        ("Cytoplasmic vesicle membrane", "Cytoplasmic vesicle"),
        ("Cytoplasmic vesicle, autophagosome membrane", "Vacuole"),
        ("MITOCHONDRION  inner membrane.", "Mitochondrion"),
        ("Nucleus matrix", "Nuclear periphery"),
        ("Nucleus speckle", "Nucleus"),
        ("nucleolus", "Nucleolus"),
        ("Plastid, chloroplast", ""),
    ],
)
def test_classify_applies_longest_rule(default_rules, location, expected):
    assert default_rules.classify_cell(location)[0][1] == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Nucleus, Cytoplasm", ["Nucleus", "Cytoplasm"]),
        ("nucleus and cytosol", ["Nucleus", "Cytoplasm"]),
        ("Nucleus {ECO:1|PubMed:2}. Cytoplasm {ECO:2}.", ["Nucleus", "Cytoplasm"]),
        ("Nucleus, nucleolus; Secreted", ["Nucleolus", "Extracellular space or cell surface"]),
        ("Nucleus or cytosol", [""]),
        ("Nucleus, maybe", [""]),
        ("Unknown", []),
    ],
)
def test_classify_cell_with_multiple_locations(default_rules, cell, expected):
    assert [class_name for _, class_name in default_rules.classify_cell(cell)] == expected
