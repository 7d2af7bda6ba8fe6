import numpy as np
import pytest

from subloc.core.datasets.dataset import Dataset
from subloc.core.features.language_model import LanguageModel
from subloc.core.features.quantization import QuantizedMatrix
from subloc.core.features.sequence_vectors import (
    build_vector_table,
    compute_digests,
    embed_batch,
    get_vector_file,
    list_new_sequences,
)

FIRST_CHECKPOINT, SECOND_CHECKPOINT = (f"example/esm@{digit * 40}" for digit in "12")
SEQUENCES = ["MKWVTFISLLFLFSS", "MKW", "MKWVTFISL"]


@pytest.fixture(autouse=True)
def stub_language_model(monkeypatch):
    """Replace ESM-2: a sequence's vector is its length and its count of leucines."""

    def embed_sequences(self, sequences, device):
        return np.array([[len(each), each.count("L")] for each in sequences], np.float32)

    monkeypatch.setattr(LanguageModel, "embed_sequences", embed_sequences)


def write_dataset(directory, sequences):
    records = (f">P{index}\n{sequence}\n" for index, sequence in enumerate(sequences))
    (directory / "proteins.fasta").write_text("".join(records))
    (directory / "locations.tsv").write_text("accession\tlocation\nP0\tNucleus\n")
    return Dataset(directory)


def store_vectors(dataset, checkpoint):
    sequences = list_new_sequences(dataset, checkpoint)["sequence"].tolist()
    table = build_vector_table(dataset, checkpoint, [embed_batch(sequences, checkpoint, "cpu")])
    return get_vector_file(checkpoint).write_table(dataset, table)


def test_storing_vectors_keeps_those_of_other_checkpoint(tmp_path):
    dataset = write_dataset(tmp_path, SEQUENCES)
    first_path = store_vectors(dataset, FIRST_CHECKPOINT)
    assert len(list_new_sequences(dataset, SECOND_CHECKPOINT)) == len(SEQUENCES)
    second_path = store_vectors(dataset, SECOND_CHECKPOINT)
    assert sorted(first_path.parent.iterdir()) == sorted([first_path, second_path])
    assert list_new_sequences(dataset, FIRST_CHECKPOINT).empty
    assert list_new_sequences(dataset, SECOND_CHECKPOINT).empty


def test_added_sequence_reuses_stored_vectors_and_replaces_outdated_file(tmp_path):
    store_vectors(write_dataset(tmp_path, SEQUENCES), FIRST_CHECKPOINT)
    sequences = [*SEQUENCES, "MAAAAAAAAAAAAAAAAAAAAA"]
    dataset = write_dataset(tmp_path, sequences)
    assert list_new_sequences(dataset, FIRST_CHECKPOINT)["sequence"].tolist() == sequences[-1:]
    path = store_vectors(dataset, FIRST_CHECKPOINT)
    assert list(path.parent.iterdir()) == [path]
    table = build_vector_table(dataset, FIRST_CHECKPOINT, [])
    assert table["digest"].tolist() == compute_digests(sequences).tolist()
    lengths = QuantizedMatrix.from_table(table).decode(np.arange(len(sequences)))[:, 0]
    assert lengths == pytest.approx(list(map(len, sequences)), abs=2)
