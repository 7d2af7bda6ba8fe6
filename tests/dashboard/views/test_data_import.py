import io
import shutil
import subprocess

import pandas as pd
import pytest

from subloc.core.errors import StorageError
from subloc.core.settings import Settings
from subloc.dashboard.components.background_job import BackgroundJob, get_jobs
from subloc.storage.dataset_catalog import list_datasets, remove_dataset
from subloc.storage.flow_runs import is_cancellation_requested, register_flow_run
from subloc.storage.recorder import Recorder
from subloc.storage.workspace import Workspace


@pytest.fixture
def workspace(empty_cli, subset_directory):
    """The workspace of `empty_cli`, with the datasets `first` and `second`."""
    workspace = Workspace(empty_cli.home)
    for name in ("first", "second"):
        shutil.copytree(subset_directory, workspace.datasets / name)
        (workspace.datasets / name / "dataset.toml").write_text(f'name = "{name}"')
    return workspace


def get_widget(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def click_button(page, label):
    assert not get_widget(page.button, label).click().run().exception


def test_label_upload_creates_dataset_and_shows_import_report(empty_cli, open_page, join_text):
    page = open_page(empty_cli, "Your data")
    content = b"Gene;Location\nTP53;Core\nCAT;Sap\nNOTAGENE;Sap\n"
    page.file_uploader[0].set_value(("my labels.csv", content, "text/csv")).run()
    page.button[0].click().run()
    assert not page.exception
    assert "Imported as" in join_text(page.success)
    assert page.dataframe[0].value["rows"].sum() >= 3
    assert (empty_cli.home / "datasets" / "my-labels" / "dataset.toml").exists()


def test_selected_sheet_is_imported(workspace, empty_cli, open_page):
    with pd.ExcelWriter(workbook := io.BytesIO()) as writer:
        for name in ("Old", "New"):
            table = pd.DataFrame({"Gene": ["TP53", "CAT"], name: [f"{name} core", "Sap"]})
            table.to_excel(writer, sheet_name=name, index=False)
    page = open_page(empty_cli, "Your data")
    page.file_uploader[0].set_value(("book.xlsx", workbook.getvalue(), "application/zip")).run()
    get_widget(page.selectbox, "Base dataset").set_value("first")
    get_widget(page.selectbox, "Sheet").set_value("New").run()
    assert get_widget(page.selectbox, "Column of locations").options[1:] == ["Gene", "New"]
    click_button(page, "Import")
    assert "New core" in (workspace.datasets / "book" / "import_report.tsv").read_text()


@pytest.mark.parametrize(
    ("name", "content", "expected_control"),
    [
        ("first", b"Gene,Location\nTP53,Core\n", "“Remove dataset”"),
        ("paper", b"Gene,Location\nTP53,Core\n", "“Name”"),
        ("new", b"Code,Location\nxx1,Core\nxx2,Sap\n", "“Column of ids”"),
        ("new", b"Gene,One,Two\nTP53,Core,Red\nCAT,Sap,Blue\n", "“Column of locations”"),
    ],
)
def test_import_error_names_page_control(
    workspace, empty_cli, open_page, join_text, name, content, expected_control
):
    page = open_page(empty_cli, "Your data")
    page.file_uploader[0].set_value((f"{name}.csv", content, "text/csv")).run()
    get_widget(page.selectbox, "Base dataset").set_value("first")
    click_button(page, "Import")
    message = join_text(page.error).replace("\\", "")
    assert expected_control in message
    assert "--" not in message


def test_job_status_belongs_to_selected_dataset(workspace, empty_cli, open_page, join_text):
    (log_path := workspace.home / "job.log").write_text("subloc: No classes\n")
    page = open_page(empty_cli, "Your data")
    with subprocess.Popen(["false"]) as process:
        get_jobs(workspace)["first"] = BackgroundJob("first", None, process, log_path)
    assert join_text(page.run().error) == "It failed. No classes"
    assert not get_widget(page.selectbox, "Your datasets").set_value("second").run().error


def test_removal_requires_confirmation(workspace, empty_cli, open_page):
    page = open_page(empty_cli, "Your data")
    for label, expected_names in (
        ("Keep it", ["first", "second"]),
        ("Remove permanently", ["second"]),
    ):
        click_button(page, "Remove dataset")
        click_button(page, label)
        assert list(list_datasets(workspace)) == expected_names
    assert [path.name for path in workspace.datasets.iterdir()] == ["second"]


def test_dataset_in_use_is_not_removable_and_its_run_is_cancellable(
    workspace, empty_cli, open_page
):
    settings = Settings(dataset=str(workspace.datasets / "first"))
    with (
        register_flow_run(workspace, "id", ""),
        Recorder(workspace, "train", "first", settings, "id"),
    ):
        page = open_page(empty_cli, "Your data")
        assert get_widget(page.button, "Remove dataset").disabled
        with pytest.raises(StorageError, match="while a run is using it"):
            remove_dataset(workspace, "first")
        click_button(page, "Cancel run")
        assert is_cancellation_requested(workspace, "id")
