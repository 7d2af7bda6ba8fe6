"""`subloc up` and its Prefect UI, in a real browser."""

import json
import re
import shutil
import signal
import sqlite3
import subprocess
import time
import tomllib
import urllib.request
from contextlib import closing

import psutil
import pytest
from playwright.sync_api import expect

from subloc.flows.servers.processes import find_free_port
from subloc.storage.flow_runs import list_flow_runs
from subloc.storage.runs import list_runs
from subloc.storage.workspace import Workspace

DEPLOYMENTS = {"quick", "full", "embedding", "selection", "training", "baselines", "audit"}
DEPLOYMENTS |= {"train", "import", "fetch"}


def request_json(api_url, path, body=None):
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(
        f"{api_url}/{path}", data, {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.3)


def cancel_in_ui(page, ui_url, flow_run_id):
    page.goto(f"{ui_url}/runs/flow-run/{flow_run_id}")
    page.locator("main button[aria-haspopup=menu]").first.click()
    page.get_by_role("menuitem", name="Cancel").click()
    page.get_by_role("button", name="Cancel Flow Run").click()


def assert_clean_exit(up, children):
    assert up.returncode == 0
    _, alive = psutil.wait_procs(children, timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def wait_for_running_flow(workspace):
    """Return the flow run id of the newest run, once it is running."""
    wait_until(lambda: list_runs(workspace)["status"][:1].tolist() == ["running"])
    return list_runs(workspace)["flow_run_id"][0]


def test_ui_starts_displays_and_cancels_runs(study_cli_copy, small_config, page):
    port, prefect_port = find_free_port(), find_free_port()
    workspace = Workspace(study_cli_copy.home)
    ui_url = f"http://127.0.0.1:{prefect_port}"
    api_url = f"{ui_url}/api"
    settings = tomllib.loads(small_config.read_text())
    settings["dataset"] = str(small_config.with_name("cut"))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with study_cli_copy.start("up", "--port", port, "--prefect-port", prefect_port, **pipes) as up:
        try:
            assert f"http://127.0.0.1:{port}" in up.stdout.readline()
            assert ui_url in up.stdout.readline()
            deployments = {
                each["name"]: each["id"] for each in request_json(api_url, "deployments/filter", {})
            }
            assert set(deployments) == DEPLOYMENTS

            def start_deployment(name, **overrides):
                path = f"deployments/{deployments[name]}/create_flow_run"
                return request_json(
                    api_url, path, {"parameters": {"settings": settings | overrides}}
                )["id"]

            def get_state(flow_run_id):
                return request_json(api_url, f"flow_runs/{flow_run_id}")["state_type"]

            audit_run_id = start_deployment("audit")
            slow_run_id = start_deployment("embedding", functional={"epochs": 200})
            page.goto(f"{ui_url}/deployments/deployment/{deployments['quick']}/run")
            expect(page.get_by_text("Source of every random choice.")).to_be_visible()

            wait_until(lambda: get_state(audit_run_id) in ("COMPLETED", "FAILED", "CRASHED"))
            assert get_state(audit_run_id) == "COMPLETED"
            page.goto(f"{ui_url}/runs/flow-run/{audit_run_id}?tab=Task+Runs")
            expect(page.get_by_text("Score the audit's control, strict").first).to_be_visible()
            run_artifacts = [
                a
                for a in request_json(api_url, "artifacts/filter", {})
                if a["flow_run_id"] == audit_run_id
            ]
            artifacts = {each["type"]: each["data"] for each in run_artifacts}
            assert (len(run_artifacts), artifacts["progress"]) == (3, 100)
            assert "audit-family-folds" in artifacts["table"]
            page.goto(re.search(r"http[^)]*/audit\?run=[\w-]+", artifacts["markdown"])[0])
            expect(page.get_by_text("Closing the leaks")).to_be_visible()
            prefect_link = page.get_by_role("link", name="Open in Prefect")
            expect(prefect_link).to_have_attribute("href", f"{ui_url}/runs/flow-run/{audit_run_id}")

            wait_until(lambda: list_runs(workspace)["flow"][0] == "embedding")
            cancel_in_ui(page, ui_url, slow_run_id)
            wait_until(lambda: get_state(slow_run_id) == "CANCELLED")
            wait_until(lambda: list_runs(workspace)["status"][0] == "interrupted")

            children = psutil.Process(up.pid).children(recursive=True)
            servers = psutil.Process(up.pid).children()
            sockets = [each for child in servers for each in child.net_connections()]
            assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
        finally:
            up.send_signal(signal.SIGINT)
        assert "Traceback" not in up.stderr.read()
    assert_clean_exit(up, children)


@pytest.mark.slow
def test_first_study_is_cancellable_and_hangup_ends_worker_run(empty_cli, subset_directory, page):
    workspace, prefect_port = Workspace(empty_cli.home), find_free_port()
    shutil.copytree(subset_directory, workspace.datasets / "mine")
    (workspace.datasets / "mine" / "dataset.toml").write_text('name = "mine"')
    ui_url = f"http://127.0.0.1:{prefect_port}"
    api_url = f"{ui_url}/api"
    arguments = "up", "--port", find_free_port(), "--prefect-port", prefect_port
    with empty_cli.start(*arguments, stderr=subprocess.PIPE, text=True) as up:
        try:
            study_id = wait_for_running_flow(workspace)
            cancel_in_ui(page, ui_url, study_id)
            wait_until(lambda: list_runs(workspace)["status"][0] == "interrupted")
            wait_until(lambda: not list_flow_runs(workspace))
            assert request_json(api_url, f"flow_runs/{study_id}")["state_type"] == "CANCELLED"

            deployment_id = request_json(api_url, "deployments/name/embedding/embedding")["id"]
            settings = {"dataset": "mine", "threads": 1, "network": {"epochs": 100}}
            body = {"parameters": {"settings": settings}}
            request_json(api_url, f"deployments/{deployment_id}/create_flow_run", body)
            wait_for_running_flow(workspace)
            children = psutil.Process(up.pid).children(recursive=True)
        finally:
            up.send_signal(signal.SIGHUP)
        assert "Traceback" not in up.stderr.read()
    assert_clean_exit(up, children)
    assert list_runs(workspace)[["dataset", "status"]].iloc[0].tolist() == ["mine", "interrupted"]
    with closing(sqlite3.connect(workspace.prefect / "prefect.db")) as connection:
        states = connection.execute("SELECT state_type FROM flow_run").fetchall()
    assert states == [("CANCELLED",)] * 2


def test_deploy_registers_deployments_with_external_server(prefect_server, empty_cli):
    assert "Set PREFECT_API_URL" in empty_cli("deploy").stderr
    empty_cli.env["PREFECT_API_URL"] = prefect_server
    assert empty_cli("deploy").returncode == 0
    assert {
        each["name"] for each in request_json(prefect_server, "deployments/filter", {})
    } == DEPLOYMENTS
