import shutil

import httpx
import pandas as pd
import pytest

from subloc.core.datasets.dataset import Dataset
from subloc.core.errors import InputError
from subloc.storage import database
from subloc.storage.models import find_model
from subloc.storage.workspace import Workspace


def test_train_with_label_file_uses_only_its_labels_and_is_cached(
    run_flow, prefect_server, subset_copy, tmp_path
):
    proteins = Dataset(subset_copy).proteins
    lengths = proteins["sequence"].iloc[:400].str.len()
    labels = (lengths > lengths.median()).map({True: "=Long", False: "<b>Short</b>"})
    table = pd.DataFrame({"Gene": [*labels.index, "NOTAGENE"], "Label": [*labels, "=Long"]})
    table.loc[0, "Label"] += ";Rare"
    table.to_csv(tmp_path / "labels.csv", index=False)
    parameters = {"labels": str(tmp_path / "labels.csv"), "name": "mine"}
    assert set(run_flow("train", parameters)) == {"build_targets", "train_fold", "calibrate_folds"}
    model = find_model("mine")
    assert (find_model().name, model.classes) == ("bundled", ["<b>Short</b>", "=Long"])
    assert model.targets.labels.sum() == 400
    assert model.calibration.scores.query("evidence == 'everything'")["f1"].min() > 0.6
    assert "NOTAGENE" in run_flow.reader.get_import_report()["examples"].tolist()
    with database.open_reader(Workspace.from_environment()) as connection:
        sql = "SELECT count(*) FROM probabilities WHERE model = 'mine'"
        assert connection.execute(sql).fetchone()[0] == 2 * len(proteins)
    artifacts = httpx.post(f"{prefect_server}/artifacts/filter", trust_env=False)
    assert "/model?model=mine)" in artifacts.text
    assert run_flow("train", parameters | {"name": None}) == []
    assert find_model().name == "default"


def test_train_rejects_path_as_model_name(run_flow):
    with pytest.raises(InputError, match="cannot be named"):
        run_flow("train", {"name": "../mine"})


@pytest.mark.skipif(not shutil.which("mmseqs"), reason="MMseqs2 is not installed")
def test_train_embeds_each_new_sequence_once(run_flow, subset_copy, study_cli_copy):
    (subset_copy / "network_all.tsv").unlink()
    predictor = {"folds": 3, "width": 8, "epochs": 1}
    for number in (1, 2):
        with (subset_copy / "proteins.fasta").open("a") as file:
            file.write(f">NEW{number}\nMKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLG{'E' * number}\n")
        assert run_flow("train", predictor=predictor).count("embed_batch") == 1
    tables = study_cli_copy.home.glob("cache/embed_batch-*/value.parquet")
    assert [len(pd.read_parquet(path)) for path in tables] == [1, 1]
    assert find_model().get_atlas()["locations"]["NEW2"] == ("Extracellular space or cell surface",)
