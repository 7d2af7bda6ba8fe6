import zipfile

import pandas as pd
import pytest

from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.observations import read_curated_locations
from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile
from subloc.core.importers.labels import LabelTable
from subloc.core.importers.report import ImportReport
from subloc.core.importers.uniprot import read_sheet

TP53, CAT = "P04637", "P04040"
ATLAS_TABLE = """\
Gene\tGene name\tReliability\tMain location\tAdditional location
ENSG00000141510\tTP53\tEnhanced\tNucleoplasm;Nucleoli, rim\tCytosol
ENSG00000121691\tCAT\tUncertain\tVesicles\t
ENSG0\tPSA\tApproved\tVesicles\t
ENSG00000163631\tALB\tApproved\tunknown\t
"""


def test_import_atlas_table_replaces_only_labels(
    import_dataset, write_file, read_row_counts, subset_directory
):
    dataset = import_dataset(labels=write_file("hpa.tsv", ATLAS_TABLE))
    assert dataset.labels.to_numpy().tolist() == [[TP53, "Nucleoplasm"], [TP53, "Nucleoli, rim"]]
    counts = read_row_counts(dataset)
    assert [counts[outcome] for outcome in ("read", "matched", "dropped: no label")] == [4, 1, 1]
    assert sum(counts.values()) == 2 * 4  # each row is counted as read, and under one outcome
    note = "for any study, which needs 5 proteins that have no other class: Nucleoli"
    assert dataset.read_import_report()["outcome"].str.contains(note).any()
    assert dataset.digests["go"] == Dataset(subset_directory).digests["go"]


def test_import_atlas_table_keeps_reliability_as_evidence(import_dataset, write_file):
    dataset = import_dataset(labels=write_file("hpa.tsv", ATLAS_TABLE))
    assert read_curated_locations(dataset)["evidence_code"].tolist() == ["Enhanced", "Enhanced"]


def test_import_uniprot_text_merges_evidence_of_repeated_location(import_dataset, write_file):
    table = (
        "Entry\tSubcellular location [CC]\n"
        f"{TP53}\tSUBCELLULAR LOCATION: Nucleus {{ECO:0000269|PubMed:1, ECO:0000269|PubMed:2}}. "
        "Cytoplasm. SUBCELLULAR LOCATION: [Isoform 2]: Nucleus {ECO:0000255}.\n"
        f"{TP53}\tSUBCELLULAR LOCATION: Nucleus {{ECO:0000250}}.\n"
    )
    dataset = import_dataset(labels=write_file("uniprot.tsv", table))
    assert dataset.read_location_evidence().to_numpy().tolist() == [
        [TP53, "Nucleus", "Nucleus", "ECO:0000269;ECO:0000250"],
        [TP53, "Cytoplasm", "Cytoplasm", ""],
    ]


def test_import_numbered_label_columns_in_row_order(import_dataset, write_file):
    table = "gene,location 1,location 2\nTP53,Tip,Bud\nCAT,Neck,\n"
    labels = import_dataset(labels=write_file("a.csv", table)).labels
    assert labels.to_numpy().tolist() == [[TP53, "Tip"], [TP53, "Bud"], [CAT, "Neck"]]


def get_label_pairs(dataset):
    return dataset.labels.to_numpy().tolist()


@pytest.mark.parametrize(
    "table",
    [
        "ER\tTP53\nPM\tCAT\n",
        "TP53\tER\nCAT\tPM\n",
        "where\twhat\nER\tTP53\nPM\tCAT\n",
        "location\tgene\nER\tTP53\nPM\tCAT\n",
    ],
)
def test_import_label_that_is_gene_synonym_does_not_swap_columns(import_dataset, write_file, table):
    dataset = import_dataset(labels=write_file("a.tsv", table))
    assert dataset.identifiers.is_known("ER")
    assert get_label_pairs(dataset) == [[TP53, "ER"], [CAT, "PM"]]


def test_import_missing_labels_are_no_class(import_dataset, write_file, read_row_counts):
    table = "gene,location\nTP53,Tip\nCAT,unassigned\nALB,ND\nTOMM20,n.d.\n"
    dataset = import_dataset(labels=write_file("a.csv", table))
    assert get_label_pairs(dataset) == [[TP53, "Tip"]]
    assert read_row_counts(dataset)["dropped: no label"] == 3


def test_import_selected_sheet(import_dataset, tmp_path):
    with pd.ExcelWriter(path := tmp_path / "a.xlsx") as workbook:
        for name in ("First", "Second"):
            table = pd.DataFrame({"gene": ["TP53", "CAT"], "location": name})
            table.to_excel(workbook, sheet_name=name, index=False)
    with pytest.raises(InputError, match="no sheet 'Third'; it has First, Second"):
        import_dataset(labels=str(path), sheet="Third")
    assert set(import_dataset(labels=str(path), sheet="second").labels["class"]) == {"Second"}


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize("is_zipped", [False, True])
def test_import_encodings(import_dataset, tmp_path, encoding, is_zipped):
    content = "gene\tlocation\r\nTP53\tNucléole\r\nCAT\tPéroxysome\r\n".encode(encoding)
    if is_zipped:
        with zipfile.ZipFile(path := tmp_path / "a.tsv.zip", "w") as archive:
            archive.writestr("a.tsv", content)
    else:
        (path := tmp_path / "a.tsv").write_bytes(content)
    expected = [[TP53, "Nucléole"], [CAT, "Péroxysome"]]
    assert get_label_pairs(import_dataset(labels=str(path))) == expected


def test_import_mouse_labels_over_human_base_raises(import_dataset, write_file):
    symbols = ["Trp53", "Cat", "Alb", "Tomm20", "Mup1", "Actb", "Gapdh", "Lamp1"]
    table = "gene,location\n" + "".join(f"{symbol},Tip\n" for symbol in symbols)
    with pytest.raises(InputError, match="are of mouse"):
        import_dataset(labels=write_file("a.csv", table))


def test_import_full_atlas_table_uses_reliable_main_locations(import_dataset, write_file):
    table = (
        "Gene\tEnsembl\tReliability (IH)\tReliability (IF)\tSubcellular location\t"
        "Subcellular main location\tSubcellular additional location\n"
        "TP53\tENSG00000141510\tUncertain\tEnhanced\tNucleoplasm,Nucleoli,Cytosol\t"
        "Nucleoplasm, Nucleoli\tCytosol\n"
        "CAT\tENSG00000121691\tEnhanced\tUncertain\tVesicles\tVesicles\t\n"
    )
    dataset = import_dataset(labels=write_file("proteinatlas.tsv", table))
    assert get_label_pairs(dataset) == [[TP53, "Nucleoplasm"], [TP53, "Nucleoli"]]


def read_label_pairs(text, identifiers, **options):
    sheet = read_sheet(InputFile("labels.txt", text.encode()), identifiers)
    labels = LabelTable.from_sheet(sheet, identifiers, ImportReport(), **options)
    return labels.get_pairs().to_numpy().tolist()


@pytest.mark.parametrize(
    "text",
    [
        "gene\tlocation\nTP53\tCore;Sap\nCAT\tSap\nALB\tunknown\nNOTAGENE\tSap\n",
        "Title here\nLabel;Accession;n\nCore;P04637;1\nSap;P04637;2\nSAP ;P04040;3\n;P02768;4\n",
        "TP53,Core|Sap\nCAT,Sap\n",
        "TP53;Core\nTP53;Sap\nCAT;Sap\n",
        "TP53,Core,0.9\nTP53,Sap,0.8\nCAT,Sap,1\n",
        "gene,Core,Sap,marker\nTP53,yes,x,TRUE\nCAT,?,x,FALSE\nALB,no,,TRUE\n",
        'gene,location\nTP53,"Core, Sap"\nCAT,Sap\nNOTAGENE,Core\n',
        "gene,Core,Sap\nTP53,1,1\nCAT,0,1\nALB,0,0\n",
        "gene,location 1,location 2\nTP53,Core,Sap\nCAT,Sap,\n",
    ],
)
def test_long_and_wide_tables_give_the_same_labels(identifiers, text):
    assert read_label_pairs(text, identifiers) == [[TP53, "Core"], [TP53, "Sap"], [CAT, "Sap"]]


def test_two_text_columns_need_label_column(identifiers):
    text = "accession,level1,level2\nP04637,a,b\nP04040,c,d\n"
    with pytest.raises(InputError, match="accession, level1, level2"):
        read_label_pairs(text, identifiers)
    assert read_label_pairs(text, identifiers, label_column="Level2") == [[TP53, "b"], [CAT, "d"]]
