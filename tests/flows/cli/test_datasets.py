from typer.testing import CliRunner

from subloc.core.importers.report import ImportReport
from subloc.flows.cli.main import app
from subloc.storage import datasets


def test_import_prints_notes_with_option_names(tmp_path, monkeypatch):
    report = ImportReport()
    report.add_notes("labels.csv", "Select another column with `label_column`.")
    monkeypatch.setattr(datasets, "import_files", lambda directory, settings: report)
    arguments = ["import", str(tmp_path / "new"), "--labels", "labels.csv"]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert "note: Select another column with --label-column." in result.stdout
