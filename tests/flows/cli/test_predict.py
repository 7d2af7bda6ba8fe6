"""`subloc predict` and `subloc explain` with the bundled model, in an empty workspace."""

import io
import stat
from datetime import datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

from subloc.core.datasets.locations import DEEPLOC_CLASSES
from subloc.core.errors import InputError
from subloc.flows.cli import prediction
from subloc.flows.cli.main import app
from subloc.storage import models
from subloc.storage.exports import tables

INPUT_DIRECTORY = Path(__file__).parents[2] / "inputs"
MITOCHONDRIAL_GENES = ["TOMM20", "SDHA", "CS", "ACO2"]
MOUSE_GENES = ["Trp53", "Tomm20", "Sdha", "Cs", "Aco2"]


@pytest.fixture(autouse=True)
def isolate_command(bundled_model, tmp_path, monkeypatch):
    """Run in `tmp_path`, and reuse the loaded model for commands in this process."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUBLOC_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(models, "read_model", lambda *arguments: bundled_model)


def run_command(*arguments, stdin=None):
    result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


def run_failing_command(*arguments, message):
    result = CliRunner().invoke(app, list(arguments))
    with pytest.raises(InputError, match=message):
        raise result.exception or AssertionError("The command succeeded.")
    return result


def parse_output(result, separator="\t"):
    return pd.read_csv(io.StringIO(result.stdout), sep=separator, keep_default_na=False, dtype=str)


def read_workbook_rows(path):
    return list(openpyxl.load_workbook(path).active.rows)


@pytest.fixture
def offline_cli(empty_cli, tmp_path):
    empty_cli.env |= {"HF_HOME": str(tmp_path / "empty_cache"), "HF_HUB_OFFLINE": "1"}
    return empty_cli


def test_gene_list_needs_no_workspace_or_download(offline_cli):
    path = INPUT_DIRECTORY / "gene_list.txt"
    result = offline_cli("predict", path, "--threads", 1)
    assert result.stderr == "18 ok, 2 ambiguous, 2 not_found, 1 invalid (model bundled)\n"
    assert result.returncode == 0
    table = parse_output(result).set_index("query")
    assert list(table.columns[:3]) == ["accession", "status", "locations"]
    assert table.index.tolist() == path.read_text("utf-8-sig").split()
    is_predicted = table["status"] == "ok"
    assert ((table["locations"] != "") == is_predicted).all()
    assert ((table["Nucleus"] != "") == is_predicted).all()
    assert table.loc["CAT", ["curated", "out_of_fold"]].tolist() == ["Peroxisome", "yes"]
    assert "input\tSequence" in offline_cli("explain", "CAT").stdout
    assert not offline_cli.home.exists()


def test_new_sequence_without_checkpoint_fails_before_any_row(offline_cli):
    result = offline_cli("predict", "TP53", "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEV")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
    assert "subloc download" in result.stderr


def test_fasta_gives_one_row_for_each_record():
    result = run_command("predict", INPUT_DIRECTORY / "sequences.fasta")
    table = parse_output(result)
    tomm20, new, invalid = ("Q15388", "ok"), ("", "ok"), ("", "invalid")
    assert list(zip(table["accession"], table["status"], strict=True)) == [
        *[tomm20] * 4, new, ("P02768", "ok"), invalid, invalid, ("P04040", "ok"), tomm20, new, new
    ]  # fmt: skip
    notes = table.set_index("query")["note"]
    expected = {"rare_letters": "TOMM20", "dna": "DNA", "internal_stop": "stop", "partial": "start"}
    for query, word in expected.items():
        assert word in notes[query]
    assert table["query"][9] == "'=1+1"
    assert result.stderr == "10 ok, 2 invalid (model bundled)\n"


def test_mouse_list_is_detected_and_reported_once():
    result = run_command("predict", "-", stdin="Actb\nTrp53\nGapdh\n")
    assert result.stderr.count("are of mouse") == 1
    columns = ["accession", "taxon", "homologue", "evidence"]
    expected = ["P60710", "10090", "P60709", "human ortholog"]
    assert parse_output(result).loc[0, columns].tolist() == expected


@pytest.mark.parametrize(
    ("options", "taxon"),
    [([], "9606"), (["--organism", "yeast"], "559292"), (["--organism", "10090"], "10090")],
)
def test_organism_option_overrides_detection(options, taxon):
    assert parse_output(run_command("predict", "ACO1", *options))["taxon"].tolist() == [taxon]


def test_unknown_organism_is_rejected():
    run_failing_command("predict", "ACO1", "--organism", "cat", message="choose from human")


def test_sheet_option_selects_worksheet():
    with pd.ExcelWriter("genes.xlsx") as writer:
        for name, gene in {"up": "TP53", "down": "ALB"}.items():
            pd.DataFrame({"gene": [gene]}).to_excel(writer, sheet_name=name, index=False)
    default_result = run_command("predict", "genes.xlsx")
    assert parse_output(default_result)["query"].tolist() == ["TP53"]
    assert "--sheet selects another: down" in default_result.stderr
    result = run_command("predict", "genes.xlsx", "--sheet", "down")
    assert parse_output(result)["query"].tolist() == ["ALB"]
    run_failing_command("predict", "genes.xlsx", "--sheet", "other", message="up, down")


@pytest.fixture
def append_arguments():
    Path("input.csv").write_text(
        "FC;Gene;note;well;plate\n-2,31;TOMM20;=A1;1E5;007\n0,5;NOTAGENE;x;2E7;12\n"
    )
    return ["predict", "input.csv", "--layout", "appended"]


def test_appended_tsv_keeps_input_cells(append_arguments):
    table = parse_output(run_command(*append_arguments))
    assert table.iloc[:, :6].to_numpy().tolist() == [
        ["-2,31", "TOMM20", "'=A1", "1E5", "007", "Q15388"],
        ["0,5", "NOTAGENE", "x", "2E7", "12", ""],
    ]
    assert "subloc note" in table


def test_appended_xlsx_parses_decimal_commas_and_keeps_text(append_arguments):
    run_command(*append_arguments, "--output", "output.xlsx")
    cells = read_workbook_rows("output.xlsx")[1]
    assert [cell.value for cell in cells[:5]] == [-2.31, "TOMM20", "=A1", "1E5", "007"]
    assert [cell.data_type for cell in cells[:5]] == list("nssss")
    assert isinstance(cells[-1].value, int | float)


def test_appended_workbook_keeps_values_and_types():
    values = ["TP53", "1E5", "12", 3, 0.123456789, datetime(2024, 3, 1, 12, 30)]
    columns = ["gene", "well", "plate", "count", "p_value", "date"]
    pd.DataFrame([values], columns=columns).to_excel("input.xlsx", index=False)
    arguments = ["predict", "input.xlsx", "--layout", "appended"]
    run_command(*arguments, "--output", "output.xlsx")
    assert [cell.value for cell in read_workbook_rows("output.xlsx")[1][:6]] == values
    assert parse_output(run_command(*arguments)).loc[0, columns].tolist() == list(map(str, values))


def test_table_without_header_is_appended_with_numbered_columns():
    Path("input.tsv").write_text("TP53\t1.50\nALB\t-2\n")
    table = parse_output(run_command("predict", "input.tsv", "--layout", "appended"))
    assert table.iloc[:, :3].to_dict("list") == {
        "column 1": ["TP53", "ALB"],
        "column 2": ["1.50", "-2"],
        "accession": ["P04637", "P02768"],
    }


def test_deeploc_layout_has_deeploc_columns():
    result = run_command("predict", "FBL", "ALB", "NOTAGENE", "--layout", "deeploc")
    table = parse_output(result, ",")
    assert list(table) == ["Protein_ID", "Localizations", "Signals", *DEEPLOC_CLASSES]
    assert table["Localizations"].tolist() == ["Nucleus", "Extracellular", ""]
    assert set(table["Plastid"]) == {""}


def test_xlsx_row_limit_is_checked_before_prediction(monkeypatch):
    monkeypatch.setattr(tables, "XLSX_MAX_ROWS", 2)
    monkeypatch.delattr(prediction.Model, "predict_batches")
    run_failing_command("predict", "TP53", "ALB", "-o", "output.xlsx", message="at most 1 rows")
    assert list(Path().iterdir()) == []


def test_output_is_written_through_symlink_and_keeps_permissions():
    (target := Path("target.tsv")).touch(0o600)
    (link := Path("link.tsv")).symlink_to(target)
    run_command("predict", "TP53", "--output", link)
    assert link.is_symlink()
    assert "P04637" in target.read_text()
    assert stat.S_IMODE(target.stat().st_mode) == 0o600


@pytest.mark.parametrize("option", ["--output", "--enrichment", "--report"])
def test_read_only_output_fails_before_any_row(option):
    (path := Path("output.txt")).write_text("old")
    path.chmod(0o444)
    result = run_failing_command("predict", "TP53", option, str(path), message="read-only")
    assert (result.stdout, path.read_text()) == ("", "old")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--output", "input.csv"], "overwritten"),
        (["--output", "a.tsv", "--enrichment", "a.tsv"], "overwritten"),
        (["--output", "a.xls"], r"Cannot write \.xls"),
        (["--enrichment", "a.xls"], r"Cannot write \.xls"),
        (["--output", "a.csv", "--format", "tsv"], "does not fit"),
        (["--output", "missing/a.tsv"], "directory is missing"),
        (["--background", "missing.txt"], "no such file"),
    ],
)
def test_invalid_path_option_fails_before_any_output(append_arguments, options, message):
    result = run_failing_command(*append_arguments, *options, message=message)
    assert (result.stdout, list(Path().iterdir())) == ("", [Path("input.csv")])


def test_enrichment_and_report_files_are_written():
    options = ["--report", "report.html", "--enrichment", "enrichment.tsv"]
    result = run_command("predict", *MITOCHONDRIAL_GENES, *options)
    assert "Enriched: Mitochondrion" in result.stderr
    assert 0 < pd.read_csv("enrichment.tsv", sep="\t")["corrected_p"][0] < 1e-3
    assert "SDHA" in Path("report.html").read_text()


def test_background_option_replaces_proteome():
    Path("background.txt").write_text("\n".join([*MITOCHONDRIAL_GENES[:3], "TIMM23", "NDUFS1"]))
    result = run_command("predict", *MITOCHONDRIAL_GENES, "--background", "background.txt")
    assert "No compartment" in result.stderr
    assert "5 proteins plus 1 of the tested" in result.stderr


def test_default_background_of_mouse_list_is_mouse_genes():
    result = run_command("predict", *MOUSE_GENES, "--enrichment", "enrichment.tsv")
    assert "Enriched: Mitochondrion" in result.stderr
    assert "mouse genes that have a prediction" in result.stderr


def test_background_file_is_read_as_organism_of_list():
    """On its own, this background would be read as human."""
    Path("background.txt").write_text("ACO1\n")
    result = run_command("predict", *MOUSE_GENES, "--background", "background.txt")
    assert "a list of 1 proteins plus 5 of the tested" in result.stderr


def test_mouse_background_of_human_list_is_rejected():
    Path("background.txt").write_text("\n".join(MOUSE_GENES))
    arguments = ["predict", "TP53", "--background", "background.txt"]
    run_failing_command(*arguments, message="its background has mouse genes")


@pytest.mark.parametrize("layout", ["standard", "deeploc"])
def test_report_without_matched_query_fails_after_writing_table(layout):
    options = ["--layout", layout, "--output", "table.txt", "--report", "report.html"]
    message = r"no query matched.*table of predictions was written, but not report\.html"
    result = run_failing_command("predict", "NOTAGENE", *options, message=message)
    assert result.stderr == "1 not_found (model bundled)\n"
    assert list(Path().iterdir()) == [Path("table.txt")]
    assert Path("table.txt").read_text().splitlines()[1].startswith("NOTAGENE")


def test_explain_gives_reasons_of_human_ortholog_for_mouse_gene():
    result = run_command("explain", "Trp53", "--organism", "mouse")
    assert "Trp53: Predicted from the human ortholog TP53" in result.stderr
    expected = parse_output(run_command("explain", "TP53")).assign(query="Trp53")
    assert {"input", "region", "term", "partners"} == set(expected["kind"])
    pd.testing.assert_frame_equal(parse_output(result), expected)


def test_explain_without_matched_query_fails_with_cause():
    result = run_failing_command("explain", "NOTAGENE", message="nothing to explain")
    assert result.stderr.startswith("NOTAGENE: ")
