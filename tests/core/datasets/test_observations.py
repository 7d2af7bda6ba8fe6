import pandas as pd
import pytest

from subloc.core.datasets.dataset import Dataset
from subloc.core.datasets.observations import OBSERVATION_SOURCES, read_observations


@pytest.fixture
def dataset_directory(tmp_path):
    (tmp_path / "proteins.fasta").write_text(">A\nMK\n>B\nMV\n")
    (tmp_path / "locations.tsv").write_text("accession\tlocation\nA\tNucleus\n")
    return tmp_path


def test_read_observations_without_evidence_or_go(dataset_directory):
    assert read_observations(Dataset(dataset_directory)).to_dict("records") == [
        {"accession": "A", "location": "Nucleus", "source": "curated", "evidence_code": ""}
    ]


def test_read_observations_has_one_row_per_evidence_code(dataset_directory):
    (dataset_directory / "locations.tsv").write_text(
        "accession\tlocation\tevidence\n"
        "A\tNucleus\tECO:0000269; ECO:0000305;\nB\tSecreted|Lysosome\tApproved\n"
    )
    dataset = Dataset(dataset_directory)
    assert read_observations(dataset).to_numpy().tolist() == [
        ["A", "Nucleus", "curated", "ECO:0000269"],
        ["A", "Nucleus", "curated", "ECO:0000305"],
        ["B", "Secreted", "curated", "Approved"],
        ["B", "Lysosome", "curated", "Approved"],
    ]
    assert list(dataset.locations) == ["accession", "location", "class"]
    assert len(dataset.locations) == 3


def test_read_observations_includes_only_positive_go_components(dataset_directory):
    (dataset_directory / "go.tsv").write_text(
        "accession,go_id,aspect,evidence,qualifier\n"
        "A,GO:0005739,C,ida,\nA,GO:9999999,C,IEA,\nA,GO:0006915,P,IDA,\n"
        "B,GO:0005634,C,IDA,NOT|located_in\nB,GO:0005575,C,ND,\n"
    )
    observations = read_observations(Dataset(dataset_directory)).query("source == 'go'")
    assert observations.to_numpy().tolist() == [
        ["A", "mitochondrion", "go", "IDA"],
        ["A", "GO:9999999", "go", "IEA"],
    ]


def test_read_observations_includes_registered_source(dataset_directory, monkeypatch):
    rows = pd.DataFrame({"accession": ["B"], "location": ["Bud"], "evidence_code": ["HDA"]})
    monkeypatch.setitem(OBSERVATION_SOURCES, "screen", lambda dataset: rows)
    observations = read_observations(Dataset(dataset_directory))
    assert observations.iloc[-1].tolist() == ["B", "Bud", "screen", "HDA"]


def test_read_observations_of_default_dataset(human):
    observations = read_observations(human).query("accession == 'P04637'").to_numpy().tolist()
    assert ["P04637", "Nucleus, PML body", "curated", ""] in observations
    assert ["P04637", "nucleus", "go", "IDA"] in observations
