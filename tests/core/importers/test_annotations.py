import pandas as pd
import pytest

from subloc.core.datasets.dataset import Dataset
from subloc.core.evaluation.protocols import sentences

TP53, CAT, ALB = "P04637", "P04040", "P02768"
OBO_TEXT = """\
format-version: 1.2

[Term]
id: GO:0000006
name: six
namespace: cellular_component
alt_id: GO:0000007

[Term]
id: GO:0000008
namespace: biological_process
is_a: GO:0000009 ! nine
relationship: occurs_in GO:0000006

[Typedef]
id: part_of
"""


def format_gaf_row(identifier, qualifier, term, evidence, aspect, source="UniProtKB"):
    cells = [source, identifier, "CAT", qualifier, term, "R", evidence, "", aspect, '"5 end']
    return "\t".join([*cells, "", "protein", "taxon:9606", "1", "U", "", ""]) + "\n"


def test_import_terms_keeps_aspects_from_every_format(import_dataset, write_file):
    gaf_rows = [
        format_gaf_row(TP53, "enables", "GO:0003677", "IDA", "F"),
        format_gaf_row(TP53, "located_in", "GO:0000002", "IEA", "C"),
        format_gaf_row(TP53, "", "GO:0000003", "ND", "P"),
        format_gaf_row(TP53, "NOT|enables", "GO:0000004", "IDA", "F"),
        format_gaf_row("7157", "enables", "GO:0000005", "IDA", "F", "RGD"),  # not an Entrez id
    ]
    albumin_terms = ["GO:0000007", "GO:0000008", "GO:0000010", "Lysosome", "Lipids, all"]
    paths = [
        write_file("a.gaf.gz", "!gaf-version: 2.2\n" + "".join(gaf_rows)),
        write_file("go.obo", OBO_TEXT),
        write_file("t.csv", "gene;term\n" + "".join(f"ALB;{term}\n" for term in albumin_terms)),
        write_file("k.tsv", "path:hsa04115\thsa:7157\n"),
    ]
    dataset = import_dataset(terms=paths)
    accessions = pd.Index([TP53, CAT, ALB])
    assert sentences(dataset.terms, accessions, "paper")[0][0] == "GO:0000002"
    assert sentences(dataset.terms, accessions, "strict") == [
        ["GO:0003677", "hsa04115"],
        ["GO:0000005"],
        ["GO:0000008", "lipids all"],
    ]
    assert dataset.go_parents.to_numpy().tolist() == [["GO:0000008", "GO:0000009"]]


@pytest.mark.parametrize(
    ("terms", "unchanged_part"), [("GO:0006915; GO:0004096", "kegg"), ("a|b", "go")]
)
def test_import_terms_keeps_other_part_of_base(
    import_dataset, write_file, subset_directory, terms, unchanged_part
):
    dataset = import_dataset(terms=[write_file("t.csv", f"gene,term\nTP53,{terms}\nCAT,{terms}\n")])
    assert dataset.digests[unchanged_part] == Dataset(subset_directory).digests[unchanged_part]
    assert ((dataset.terms["aspect"] == "KEGG") == (unchanged_part == "go")).sum() == 4


def test_import_terms_from_multiple_columns(import_dataset, write_file, read_row_counts):
    table = "gene,process,function\nTP53,GO:0000001,GO:0000002\nCAT,,GO:0000003\nALB,,\n"
    dataset = import_dataset(terms=[write_file("t.csv", table)])
    annotations = dataset.read_go_annotations()[["accession", "term"]].to_numpy().tolist()
    assert annotations == [[TP53, "GO:0000001"], [TP53, "GO:0000002"], [CAT, "GO:0000003"]]
    assert read_row_counts(dataset) == {"read": 3, "dropped: no term": 1, "matched": 2}


def test_import_terms_excludes_locations_from_strict_protocol(import_dataset, write_file):
    rows = ["GO_0005739,", "mitochondrial matrix,", "my location,CC", "GO:0006915;apoptosis,"]
    table = "gene,term,aspect\n" + "".join(f"TP53,{row}\n" for row in rows)
    terms = import_dataset(terms=[write_file("t.csv", table)], base="").terms
    assert sentences(terms, pd.Index([TP53]), "strict") == [["GO:0006915", "apoptosis"]]
