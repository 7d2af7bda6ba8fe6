import zipfile
from pathlib import Path

import pytest

from subloc.core.errors import InputError

TP53, CAT, TOMM20, ALB = "P04637", "P04040", "Q15388", "P02768"
STRING_LINKS = """\
protein1 protein2 textmining combined_score
9606.A 9606.B 999 900
9606.B 9606.A 999 900
9606.A 9606.C 999 399
9606.C 9606.D 0 400
9606.A 9606.X 0 900
"""
STRING_ALIASES = f"""\
#string_protein_id\talias\tsource
9606.A\tA0A994J542\tUniProt_AC
9606.A\t{TP53}\tUniProt_AC
9606.A\tCAT\tBLAST_KEGG_NAME
9606.B\t{CAT}\tUniProt_AC
9606.C\t{TOMM20}\tUniProt_AC
9606.D\t{ALB}\tUniProt_AC
"""


def read_weights_by_pair(dataset, *, weighted=False):
    edges = dataset.edges(weighted=weighted).itertuples()
    return {frozenset([edge.protein1, edge.protein2]): edge.weight for edge in edges}


def test_import_string_links_requires_aliases(import_dataset, write_file, tmp_path):
    links = write_file("9606.protein.links.detailed.v12.0.txt.gz", STRING_LINKS)
    with pytest.raises(InputError, match="needs STRING's aliases file"):
        import_dataset(networks=[links])
    assert list(tmp_path.iterdir()) == [Path(links)]


def test_import_string_links_filters_and_deduplicates(import_dataset, write_file, read_row_counts):
    links = write_file("9606.protein.links.detailed.v12.0.txt.gz", STRING_LINKS)
    write_file("9606.protein.aliases.v12.0.txt.gz", STRING_ALIASES)
    dataset = import_dataset(networks=[links])
    assert list(dataset.networks) == ["string"]
    assert read_weights_by_pair(dataset, weighted=True) == {
        frozenset([TP53, CAT]): 900,
        frozenset([TOMM20, ALB]): 400,
    }
    assert read_row_counts(dataset)["dropped: a score under 400"] == 1


def test_import_string_links_rejects_truncated_gzip(import_dataset, write_file):
    links = Path(write_file("links.txt.gz", STRING_LINKS + "9606.A 9606.B 1 500\n" * 200_000))
    links.write_bytes(links.read_bytes()[:-200])
    with pytest.raises(InputError, match="corrupt or truncated"):
        import_dataset(networks=[str(links)], aliases=[write_file("aliases.txt", STRING_ALIASES)])


def test_import_mitab_reads_only_protein_ids(import_dataset, write_file):
    endpoints = [
        ("entrez gene/locuslink:7157", f"uniprotkb:{CAT}-PRO_0000084901"),
        (f"uniprotkb:{ALB}-2", f"uniprotkb:{TOMM20}"),
        ("biogrid:213", f"uniprotkb:{TP53}"),  # 213 is albumin only as an Entrez id
    ]
    other_cells = '\tpsi-mi:"MI:0018"(two hybrid)' * 13
    text = "#ID(s) interactor A" + "\tx" * 14 + "\n"
    text += "".join(f"{first}\t{second}{other_cells}\n" for first, second in endpoints)
    dataset = import_dataset(networks=[write_file("intact.txt", text)])
    assert set(read_weights_by_pair(dataset)) == {frozenset([TP53, CAT]), frozenset([TOMM20, ALB])}


@pytest.mark.parametrize(
    "text", ["TP53\tpp\tCAT\tALB\nCAT\tpp\tALB\n", "protein,partners\nTP53,CAT;ALB\nCAT,ALB\n"]
)
def test_import_edge_list_with_multiple_targets_per_line(import_dataset, write_file, text):
    assert len(import_dataset(networks=[write_file("edges.sif", text)]).edges()) == 3


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("TP53 CAT\nALB TOMM20\ncat tp53\n", None),
        ("7157\t847\n213\t9804\n", None),
        ("a,b,score\nTP53,CAT,\nALB,TOMM20,-1\n", None),
        ("a,b,weight\nTP53,CAT,0.5\nALB,TOMM20,2\nALB,CAT,0\n", [0.5, 2]),
        ("a,gene,b\nP04637,TP53,CAT\nP02768,ALB,TOMM20\nQ0,X0,Y0\nQ1,X1,Y1\nQ2,X2,Y2\n", None),
        ("TP53\tpp\tCAT\nALB\tpp\tTOMM20\n", None),
        ("TP53;CAT;0,5\r\n\r\nALB;TOMM20;2\r\nCAT;TP53;0,25\r\n", [0.5, 2]),
        (
            "My screen\nBAIT,Bait ID,Prey,n,Score\nTP53,P04637,CAT,9,0.5\nALB,P02768,TOMM20,9,2\n",
            [0.5, 2],
        ),
        ("from\tto\tweight\nTP53\tCAT\t5e-1\nALB\tTOMM20\t2\nALB\tALB\t1\n", [0.5, 2]),
    ],
)
def test_import_edge_list_dialects(import_dataset, write_file, text, weights):
    dataset = import_dataset(networks=[write_file("edges.txt", text)])
    pairs = [frozenset([TP53, CAT]), frozenset([ALB, TOMM20])]
    expected = dict(zip(pairs, weights or [1, 1], strict=True))
    assert read_weights_by_pair(dataset, weighted=bool(weights)) == expected


def test_import_zipped_mitab_keeps_physical_interactions(import_dataset, read_row_counts, tmp_path):
    rows = [
        (CAT, 9606, '"MI:0915"(physical association)'),
        (ALB, 9606, '"MI:2370"("synthetic lethality (sensu biogrid)")'),
        (ALB, 9606, '"MI:0799"(additive genetic interaction defined by inequality)'),
        (TOMM20, 9606, '"MI:0403"(colocalization)'),
        ("P02340", 10090, '"MI:0407"(direct interaction)'),
    ]
    text = "#ID Interactor A" + "\tx" * 14 + "\n"
    for accession, taxon, interaction_type in rows:
        cells = [f"uniprotkb:{TP53}", f"uniprotkb:{accession}", *"-" * 7, "taxid:9606"]
        text += "\t".join([*cells, f"taxid:{taxon}", f"psi-mi:{interaction_type}", *"---"]) + "\n"
    with zipfile.ZipFile(path := tmp_path / "biogrid.mitab.zip", "w") as archive:
        archive.writestr("biogrid.mitab.txt", text)
    dataset = import_dataset(networks=[str(path)])
    assert set(read_weights_by_pair(dataset)) == {frozenset([TP53, CAT])}
    counts = read_row_counts(dataset)
    assert counts["dropped: a genetic interaction"] == 2
    assert counts["dropped: of another organism"] == 1


def test_import_zip_with_two_files_raises(import_dataset, tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        for name in ("a.txt", "b.txt"):
            archive.writestr(name, "TP53\tCAT\n")
    with pytest.raises(ValueError, match="exactly one file"):
        import_dataset(networks=[str(path)])


@pytest.mark.parametrize(
    "text",
    [
        "a,b,Experimental System Type\nTP53,CAT,physical\nTP53,ALB,genetic\n",
        "a,b,c\nTP53,CAT,MI:0915\nTP53,ALB,MI:2370\n",
    ],
)
def test_import_edge_list_drops_genetic_interactions(import_dataset, write_file, text):
    dataset = import_dataset(networks=[write_file("a.csv", text)])
    assert set(read_weights_by_pair(dataset)) == {frozenset([TP53, CAT])}
