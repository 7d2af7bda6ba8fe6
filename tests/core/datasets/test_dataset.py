import pytest

from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.registry import HUMAN
from subloc.core.errors import InputError


def write_minimal_dataset(directory, headers, manifest=""):
    (directory / "proteins.fasta").write_text("".join(f">{header}\nMK\n" for header in headers))
    (directory / "locations.tsv").write_text("accession\tlocation\n")
    (directory / "dataset.toml").write_text(manifest)
    return directory


def test_default_dataset_is_complete(human):
    assert len(human.proteins) == 20_327
    assert human.locations["class"].nunique() == 16
    assert len(human.edges()) == 148_869 + 767_677 + 309_447
    assert {"NA", "NaN"} <= set(human.aliases["alias"])
    assert human.get_skipped_cells().empty
    assert human.unrecognized_files == []


def test_dataset_opens_registered_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Dataset("human").directory == Dataset().directory == HUMAN.directory


def test_dataset_prefers_existing_directory_to_registered_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "human").mkdir()
    write_minimal_dataset(tmp_path / "human", ["A"])
    assert Dataset("human").proteins.index.tolist() == ["A"]


def test_dataset_rejects_missing_directory(tmp_path):
    with pytest.raises(InputError, match="There is no dataset directory at"):
        Dataset(tmp_path / "human")


def test_dataset_rejects_newer_format(subset_copy):
    (subset_copy / "dataset.toml").write_text("format = 2")
    with pytest.raises(InputError, match="Upgrade subloc"):
        Dataset(subset_copy)


def test_taxon_of_bundled_dataset_needs_no_file():
    dataset = Dataset()
    dataset.files = {}
    assert dataset.taxon == 9606


@pytest.mark.parametrize(
    ("headers", "manifest", "expected"),
    [
        (["P04637 OX=10090"], "taxon = 7227", 7227),
        (["P04637 OX=10116", "P04040 OX=10090", "P02768 OX=10090 GN=Alb"], "", 10090),
        (["P04637", "P04040", "NEW1"], "", 9606),
        (["P04637", "NEW1 BOX=3"], "", None),
    ],
    ids=["manifest", "headers", "bundled accessions", "unknown"],
)
def test_taxon_precedence(tmp_path, headers, manifest, expected):
    assert Dataset(write_minimal_dataset(tmp_path, headers, manifest)).taxon == expected


@pytest.mark.parametrize("value", ['"mouse"', "0", "true", "1.5"])
def test_taxon_rejects_invalid_manifest_value(tmp_path, value):
    dataset = Dataset(write_minimal_dataset(tmp_path, ["A"], f"taxon = {value}"))
    with pytest.raises(InputError, match="taxon must be a positive integer"):
        _ = dataset.taxon


def test_locations_use_custom_class_rules(subset_copy):
    rules = "Location;Class\nNucleus;Inside\nSecreted;Out\n"
    (subset_copy / "location_classes.csv").write_text(rules)
    dataset = Dataset(subset_copy)
    assert set(dataset.locations["class"]) == {"Inside", "Out", ""}
    skipped = dataset.get_skipped_cells()[["file", "reason"]]
    assert skipped.to_numpy().tolist() == [["locations.tsv", "no class"]]


def test_locations_skip_unknown_accessions(subset_copy):
    with (subset_copy / "locations.tsv").open("a") as file:
        file.write("NOPE1\tNucleus\nNOPE2\tNucleus\n")
    dataset = Dataset(subset_copy)
    assert "NOPE1" not in set(dataset.locations["accession"])
    skipped = dataset.get_skipped_cells().iloc[0].tolist()
    assert skipped[1:] == ["not in the FASTA file", 2, "NOPE1, NOPE2"]


def test_terms_prefer_component_among_conflicting_aspects(subset_copy):
    (subset_copy / "go_terms.tsv").write_text("go_id\taspect\nGO:1\tcellular component\nGO:2\tP\n")
    rows = ["GO:1\tBP\t", "go:2\t\t", "GO:3\t\t", "GO:4\tF\t", "GO:4\tC\t", "GO:5\tBP\tND"]
    text = "accession\tgo_id\taspect\tevidence\n" + "".join(f"p04637\t{row}\n" for row in rows)
    (subset_copy / "go.tsv").write_text(text)
    terms = Dataset(subset_copy).terms.query("aspect != 'KEGG'")
    aspects = terms.set_index("term")["aspect"].to_dict()
    assert aspects == {"GO:1": "CC", "GO:2": "BP", "GO:3": "", "GO:4": "CC"}


def test_terms_split_lists_and_skip_negations_and_placeholders(subset_copy):
    rows = ["a [GO:1]; b [GO:2]\t", "GO:3\tNOT|enables", "NA\t", "nucleus\t"]
    (subset_copy / "go.tsv").write_text(
        "accession\tgo_id\tqualifier\n" + "".join(f"P04637\t{row}\n" for row in rows)
    )
    (subset_copy / "kegg.tsv").write_text("accession,pathway\nP04637,hsa1; path:hsa2\nP04040,NA\n")
    dataset = Dataset(subset_copy)
    assert dataset.terms["term"].tolist() == ["GO:1", "GO:2", "hsa1", "hsa2"]
    assert dataset.get_skipped_cells()["examples"].tolist() == ["GO:1, GO:2", "nucleus"]


def test_terms_reject_go_id_in_kegg_file(subset_copy):
    (subset_copy / "kegg.tsv").write_text("accession,pathway\nP04637,hsa1;GO:0005634\n")
    with pytest.raises(InputError, match="line 2: a GO id"):
        _ = Dataset(subset_copy).terms


def write_weighted_network(directory, weights):
    rows = "".join(f"P04637;P04040;{weight}\n" for weight in weights)
    (directory / "network_all.tsv").write_text(f"protein1;protein2;weight\n{rows}")


def test_edges_parse_decimal_comma(subset_copy):
    write_weighted_network(subset_copy, ["0,5", "2"])
    assert Dataset(subset_copy).edges(weighted=True)["weight"].tolist() == [0.5, 2]


@pytest.mark.parametrize(
    ("weights", "message"), [(["1,200", "3"], "decimals or thousands"), (["1", "-1"], "line 3")]
)
def test_edges_reject_invalid_weights(subset_copy, weights, message):
    write_weighted_network(subset_copy, weights)
    with pytest.raises(InputError, match=message):
        Dataset(subset_copy).edges(weighted=True)


def test_unrecognized_files_lists_only_unrecognized_names(subset_copy):
    (subset_copy / "kegg.tsv").rename(subset_copy / "pathways.tsv")
    (subset_copy / "network_all.tsv").rename(subset_copy / "Network-Mine.tsv")
    assert Dataset(subset_copy).unrecognized_files == ["pathways.tsv"]
    assert len(Dataset(subset_copy).edges(["mine"])) > 1000
