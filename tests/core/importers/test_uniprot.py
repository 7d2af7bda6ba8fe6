import pytest
from hypothesis import given
from hypothesis import strategies as st

from subloc.core.datasets.locations import classify_uniprot_terms
from subloc.core.datasets.reference import read_location_vocabulary
from subloc.core.importers.uniprot import parse_location_text

CODES_BY_EVIDENCE_TAG = {
    "": (),
    " {ECO:0000269|PubMed:1, ECO:0000305|Ref.2}": ("ECO:0000269", "ECO:0000305"),
    " {ECO:0000255}": ("ECO:0000255",),
}
FLAT_FILE = """\
ID   ONE_MOUSE               Reviewed;          12 AA.
AC   Q00001; Q99999;
DE   RecName: Full=Protein one {ECO:0000305};
GN   Name=Onea {ECO:0000312|MGI:MGI:1}; Synonyms=Uno, Eins;
OS   Mus musculus (Mouse).
OX   NCBI_TaxID=10090;
CC   -!- SUBCELLULAR LOCATION: Mitochondrion inner
CC       membrane {ECO:0000269|PubMed:1}; Multi-pass membrane protein. Plastid,
CC       chloroplast. Note=Not in the Nucleus.
CC   -!- SUBCELLULAR LOCATION: [Isoform 2]: Secreted.
DR   GeneID; 11461; -.
DR   Ensembl; ENSMUST00000000001.4; ENSMUSP00000000001.3; ENSMUSG00000000001.5. [Q00001-2]
SQ   SEQUENCE   12 AA;  1000 MW;  0000000000000000 CRC64;
     MKVLAAGIVG LL
//
"""


@given(
    locations=st.lists(st.sampled_from(["Nucleus", "Cytoplasm, P-body", "Secreted"]), min_size=1),
    evidence_tag=st.sampled_from(list(CODES_BY_EVIDENCE_TAG)),
    topology=st.sampled_from(["", "; Single-pass membrane protein {ECO:0000269}; Lumenal side"]),
    note=st.sampled_from(
        ["", " Note=Moves to the Golgi apparatus. Its subcellular location: Nucleus."]
    ),
    isoform=st.sampled_from(["[Isoform 2]", "[Protein 4.1 [Cleaved]. Short]", "Isoform B"]),
    separator=st.sampled_from([" ", "; "]),
)
def test_parse_location_text_separates_topology_notes_and_isoforms(
    locations, evidence_tag, topology, note, isoform, separator
):
    sentences = " ".join(f"{location}{evidence_tag}{topology}." for location in locations)
    comments = [
        f"SUBCELLULAR LOCATION: {sentences}{note}",
        f"SUBCELLULAR LOCATION: {isoform}: Lysosome.",
    ]
    expected = [(location, CODES_BY_EVIDENCE_TAG[evidence_tag], False) for location in locations]
    assert parse_location_text(separator.join(comments)) == [*expected, ("Lysosome", (), True)]


@pytest.mark.parametrize(
    ("experimental", "classes"), [(False, ["Mitochondrion", "Plastid"]), (True, ["Mitochondrion"])]
)
def test_import_flat_file_without_base(
    import_dataset, write_file, read_row_counts, experimental, classes
):
    path = write_file("a.dat.gz", FLAT_FILE)
    mouse = import_dataset(base="none", sequences=path, experimental=experimental)
    expected_protein = ["ONE_MOUSE", "Onea", "Protein one", "MKVLAAGIVGLL"]
    assert mouse.proteins.loc["Q00001"].tolist() == expected_protein
    assert mouse.labels["class"].tolist() == classes
    assert {"Q99999", "Eins", "11461", "ENSMUSG00000000001"} <= set(mouse.aliases["alias"])
    assert read_row_counts(mouse)["locations dropped: of one isoform or chain only"] == 1
    assert mouse.taxon == 10090
    assert mouse.read_location_evidence()["evidence"][0] == "ECO:0000269"


def test_classify_uniprot_terms_follows_hierarchy():
    classes = classify_uniprot_terms(read_location_vocabulary()["path"], has_mitochondria=True)
    assert {name for term, name in classes.items() if term.startswith("Plastid")} == {"Plastid"}
    assert classes["Glyoxysome matrix"] == "Peroxisome"
    assert classes["Cell outer membrane"] == "Cell outer membrane"
    assert classes["Cytoplasm, nucleoid"] == "Mitochondrion"
