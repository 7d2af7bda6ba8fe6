"""The `subloc` command in a subprocess, on a subset of the human dataset."""

import hashlib
import io
import json
import signal
import socket
import subprocess
from itertools import product

import duckdb
import pandas as pd
import psutil
import pytest
from sklearn.metrics import matthews_corrcoef

from subloc.flows.servers.processes import find_free_port

STORED_SCORES_SQL = """
    SELECT protocol, features, classifier, selected, round(mcc, 9) AS mcc FROM results
    UNION SELECT protocol, features, classifier, true, round(mcc, 9) FROM baselines"""


def read_output_table(process):
    assert process.returncode == 0, process.stderr
    return pd.read_csv(io.StringIO(process.stdout), sep="\t", keep_default_na=False)


def query_database(cli, sql):
    with duckdb.connect(cli.home / "subloc.duckdb", read_only=True) as connection:
        return connection.execute(sql).df()


def test_run_reports_progress_without_traceback(study_cli):
    assert study_cli.first_run.stdout == ""
    assert "[32/32] Score " in study_cli.first_run.stderr
    assert "Traceback" not in study_cli.first_run.stderr


def test_results_list_every_combination(study_cli):
    results = read_output_table(study_cli("results"))
    key = ["protocol", "features", "classifier"]
    assert list(results.columns[:6]) == [*key, "n_features", "mcc", "accuracy"]
    feature_sets = ["one-hot", "functional", "network", "combined"]
    expected = product(["strict", "paper"], feature_sets, ["tree", "knn", "svm", "forest"])
    assert list(results[key].itertuples(index=False, name=None))[:32] == list(expected)
    mcc = results.set_index(key)["mcc"]
    baselines = ["largest-class", "neighbours", "blast", "predictor", "deeploc"]
    assert results["classifier"][32:].tolist() == baselines * 2
    assert mcc["strict", "sequence", "deeploc"] == mcc["paper", "sequence", "deeploc"]
    assert "strict folds" in results["note"].iloc[-1]
    assert "Shortened" in results["note"].iloc[-1]
    assert mcc["strict", "sequence", "blast"] < mcc["paper", "sequence", "blast"]
    assert mcc["strict", "fused", "predictor"] > mcc["strict", "combined", "forest"]
    assert 0.4 < mcc["strict", "combined", "forest"] < mcc["paper", "combined", "forest"]
    assert len(read_output_table(study_cli("results", "--all")).drop_duplicates(key)) == 64 + 10 + 7


def test_random_control_scores_high_only_under_paper_protocol(study_cli):
    audit = read_output_table(study_cli("results", "--all")).set_index(["classifier", "protocol"])[
        "mcc"
    ]
    assert audit["audit-control", "paper"] > 0.15
    assert abs(audit["audit-control", "strict"]) < 0.07
    assert audit["audit-as-published", "paper"] > audit["audit-no-organelle-names", "strict"] + 0.05


def test_stored_scores_match_stored_predictions(study_cli):
    key = ["protocol", "features", "classifier", "selected"]
    results = query_database(study_cli, STORED_SCORES_SQL).set_index(key)["mcc"]
    for name, rows in query_database(study_cli, "FROM predictions").groupby(key):
        assert results[name] == pytest.approx(
            matthews_corrcoef(rows["class"], rows["predicted"]), abs=1e-8
        )
    mismatch_sql = """
        SELECT count(*) FILTER (abs(accuracy - pooled) > 1e-9), count(*)
        FROM fold_metrics JOIN (
            SELECT protocol, features, classifier, n_features, fold,
                   sum(correct) / sum(proteins) AS pooled FROM class_metrics GROUP BY ALL
        ) USING (protocol, features, classifier, n_features, fold)"""
    mismatch_count, row_count = query_database(study_cli, mismatch_sql).iloc[0]
    assert mismatch_count == 0
    assert row_count > 500


def test_run_records_provenance(study_cli, subset_directory):
    inputs = query_database(study_cli, "FROM inputs").set_index("file")["sha256"]
    assert (
        inputs["go.tsv"] == hashlib.sha256((subset_directory / "go.tsv").read_bytes()).hexdigest()
    )
    assert {"subloc", "gensim", "python"} <= set(
        query_database(study_cli, "FROM packages")["package"]
    )
    settings = json.loads(query_database(study_cli, "FROM runs")["settings"][0])
    assert (settings["folds"], settings["class_cap"]) == (3, 300)
    assert len(query_database(study_cli, "FROM missing JOIN folds USING (protocol, accession)")) > 0


def test_paper_model_predicts_queries_in_order(study_cli):
    process = study_cli(
        "predict", "--model", "paper", "tomm20", "-", "=1+1", stdin="NOTAGENE\nP04637\nrev_P04637\n"
    )
    predictions = read_output_table(process)
    assert list(predictions.columns[:4]) == ["query", "accession", "status", "locations"]
    assert predictions["query"].tolist() == ["tomm20", "NOTAGENE", "P04637", "rev_P04637", "'=1+1"]
    assert predictions["status"].tolist() == ["ok", "not_found", "ok", "invalid", "not_found"]
    assert predictions["curated"][0] == "Mitochondrion"
    assert predictions["locations"][0] == predictions.iloc[0, -5:].astype(float).idxmax()
    assert ["family held out" in note for note in predictions["note"][[0, 2]]] == [True, False]
    assert predictions.iloc[2, -5:].astype(float).sum() == pytest.approx(1, abs=1e-3)
    assert predictions["Nucleus"][1] == ""
    assert "2 not_found" in process.stderr
    run_id = query_database(study_cli, "FROM runs")["run_id"][0]
    assert read_output_table(study_cli("predict", "NOTAGENE", "--run", run_id)).columns.equals(
        predictions.columns
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "genes.txt"], "Cannot read genes.txt"),
        (["predict", "TP53", "--model", "x"], "choose from bundled, paper"),
        (["predict", "M" * 30, "--model", "paper"], "reads no sequence"),
        (["train", "--name", "paper"], "cannot be named"),
        (["results", "--run", "x"], "no run 'x'"),
        (["run", "--dataset", "nowhere"], "no dataset"),
        (["run", "--config", "none.toml"], "Cannot read none.toml"),
    ],
)
def test_invalid_input_prints_one_line(study_cli, arguments, message):
    process = study_cli(*arguments)
    assert (process.returncode, process.stdout, process.stderr.count("\n")) == (1, "", 1)
    assert message in process.stderr


def test_task_error_prints_one_message(prefect_server, empty_cli, subset_copy):
    (subset_copy / "locations.tsv").write_text("protein\tplace\n")
    empty_cli.env["PREFECT_API_URL"] = prefect_server
    process = empty_cli("run", "--dataset", subset_copy)
    assert process.returncode == 1
    assert "Traceback" not in process.stderr
    assert process.stderr.splitlines()[-1].startswith("subloc: locations.tsv needs a header")
    assert read_output_table(empty_cli("runs"))["status"].tolist() == ["failed"]


def test_run_with_one_class_prints_error(prefect_server, empty_cli, subset_copy):
    locations = pd.read_csv(subset_copy / "locations.tsv", sep="\t").assign(location="Nucleus")
    locations.to_csv(subset_copy / "locations.tsv", sep="\t", index=False)
    empty_cli.env["PREFECT_API_URL"] = prefect_server
    process = empty_cli("run", "--dataset", subset_copy)
    assert process.returncode == 1
    assert "A study needs two classes" in process.stderr.splitlines()[-1]


def test_download_offline_prints_one_line(empty_cli, tmp_path):
    empty_cli.env |= {"HF_HOME": str(tmp_path / "empty"), "HF_HUB_OFFLINE": "1"}
    process = empty_cli("download")
    assert (process.returncode, process.stdout, process.stderr.count("\n")) == (1, "", 1)
    assert "esm2_t6_8M" in process.stderr


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_signal_stops_child_processes_and_marks_run_interrupted(
    study_cli_copy, small_config, signal_number
):
    config = small_config.with_name("reseeded.toml")
    config.write_text(f"seed = 5\n{small_config.read_text()}")
    with study_cli_copy.start("run", "--config", config, stderr=subprocess.PIPE, text=True) as run:
        next(line for line in run.stderr if "Studying" in line)
        children = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(signal_number)
        assert "Traceback" not in run.stderr.read()
    assert children
    assert not list_live_processes(children)
    assert read_output_table(study_cli_copy("runs"))["status"].tolist() == [
        "interrupted",
        "finished",
    ]


def list_live_processes(processes):
    _, alive = psutil.wait_procs(processes, timeout=5)
    return [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]


def test_unreachable_prefect_server_error_names_variable(empty_cli):
    empty_cli.env["PREFECT_API_URL"] = f"http://127.0.0.1:{find_free_port()}/api"
    process = empty_cli("run")
    assert (process.returncode, process.stderr.count("\n")) == (1, 1)
    assert "PREFECT_API_URL" in process.stderr


def test_busy_port_error_names_option(empty_cli):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = empty_cli(
            "up", "--port", listener.getsockname()[1], "--prefect-port", find_free_port()
        )
    assert process.returncode == 1
    assert "choose another with --port" in process.stderr


def test_export_writes_folds_sequences_and_embeddings(study_cli, subset_directory, tmp_path):
    assert study_cli("export", tmp_path / "out").returncode == 0
    proteins = pd.read_csv(tmp_path / "out/proteins.tsv", sep="\t", index_col="accession")
    stored = query_database(study_cli, "FROM folds WHERE protocol = 'strict'").set_index(
        "accession"
    )["fold"]
    assert proteins["strict_fold"].dropna().to_dict() == stored.to_dict()
    assert proteins.dropna(subset="class").groupby("family")["strict_fold"].nunique().max() == 1
    assert (tmp_path / "out/sequences.fasta").read_text().count(">") == len(proteins)
    for name in ("network", "functional-strict", "functional-paper", "sequence"):
        embedding = pd.read_parquet(tmp_path / f"out/{name}.parquet")
        assert embedding["accession"].tolist() == proteins.index.tolist()
    assert "already exists" in study_cli("export", tmp_path / "out").stderr
