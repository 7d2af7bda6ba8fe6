TP53, CAT = "P04637", "P04040"


def test_import_labels_by_imported_aliases(import_dataset, write_file):
    table = "Entry\tRefSeq\tLength\nP04637\tNP_1.3; NP_2.1\t393\nP04040\tNP_3\t527\n"
    labels = write_file("l.csv", 'id,label\nNP_2,"Core, Sap"\nNP_3,Core\n')
    dataset = import_dataset(aliases=[write_file("a.tsv", table)], labels=labels)
    assert dataset.labels.to_numpy().tolist() == [[TP53, "Core"], [TP53, "Sap"], [CAT, "Core"]]
