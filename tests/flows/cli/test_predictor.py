"""`subloc download` and `subloc bundle`."""

from pathlib import Path

from typer.testing import CliRunner

from subloc.core.datasets.dataset import Dataset
from subloc.core.features.language_model import REQUIRED_FILES
from subloc.core.predictor.estimator import Predictor
from subloc.core.settings import Settings
from subloc.flows.cli.main import app
from subloc.storage import models


def test_download_prints_directory_of_checkpoint(tmp_path, monkeypatch):
    monkeypatch.setenv("SUBLOC_HOME", str(tmp_path))
    result = CliRunner().invoke(app, ["download"], catch_exceptions=False)
    assert result.exit_code == 0
    assert set(REQUIRED_FILES) <= {path.name for path in Path(result.stdout.strip()).iterdir()}


def test_bundle_writes_model_of_default_dataset_and_settings(
    human, subset_copy, tmp_path, monkeypatch
):
    (subset_copy / "network_all.tsv").unlink()
    calls, fit = [], Predictor.fit

    def fit_small_model(self, dataset):
        calls.append((dataset.directory, self.settings))
        settings = Settings(threads=1, predictor={"folds": 3, "width": 8, "epochs": 1})
        return fit(Predictor(settings), Dataset(subset_copy))

    output_path = tmp_path / "output.subloc"
    monkeypatch.setattr(Predictor, "fit", fit_small_model)
    monkeypatch.setattr(models, "BUNDLED_MODEL", output_path)
    result = CliRunner().invoke(app, ["bundle"], catch_exceptions=False)
    assert (result.exit_code, result.stdout) == (0, f"{output_path}\n")
    assert calls == [(human.directory, Settings())]
    model = models.find_model(str(output_path))
    assert model.proteins.index.equals(Dataset(subset_copy).proteins.index)
    assert "Mitochondrion" in model.classes
