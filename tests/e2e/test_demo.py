"""The directory that `subloc export-demo` writes, served as a host would serve it."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import duckdb
import pytest
from playwright.sync_api import expect

from subloc.core.settings import Settings
from subloc.flows.servers.processes import HOST, find_free_port, is_healthy
from subloc.storage.recorder import Recorder
from subloc.storage.runs import list_runs
from subloc.storage.workspace import Workspace


@pytest.fixture
def demo_directory(study_cli_copy, tmp_path):
    with Recorder(Workspace(study_cli_copy.home), "study", "unpublished", Settings(), ""):
        pass
    process = study_cli_copy("export-demo", tmp_path / "demo")
    assert process.returncode == 0, process.stderr
    return tmp_path / "demo"


def read_modification_times(directory):
    return {path: path.stat().st_mtime_ns for path in directory.rglob("*") if path.is_file()}


@contextmanager
def serve_demo(directory):
    """Yield the demo's URL. SUBLOC_LOCAL is set, to check that the demo ignores it."""
    port = find_free_port()
    url = f"http://{HOST}:{port}"
    command = [sys.executable, "-B", "-m", "streamlit", "run", "streamlit_app.py"]
    command += [f"--server.address={HOST}", f"--server.port={port}"]
    with subprocess.Popen(command, cwd=directory, env=os.environ | {"SUBLOC_LOCAL": "1"}) as server:
        try:
            while not is_healthy(f"{url}/_stcore/health"):
                assert server.poll() is None
                time.sleep(0.1)
            yield url
        finally:
            server.terminate()


def test_demo_is_small_and_has_no_private_data(demo_directory, subset_directory):
    assert sum(path.stat().st_size for path in demo_directory.rglob("*") if path.is_file()) < 100e6
    requirements = (demo_directory / "requirements.txt").read_text()
    assert "+cpu\n" in requirements
    assert "prefect" not in requirements
    assert not (demo_directory / "subloc" / "flows").exists()
    database_path = Workspace(demo_directory / "workspace").database
    with duckdb.connect(database_path, read_only=True) as connection:
        tables = connection.execute("SHOW TABLES").fetchall()
        rows = {name: connection.execute(f"FROM {name} LIMIT 99").fetchall() for (name,) in tables}
    assert rows["results"]
    assert not rows["embeddings"]
    assert str(subset_directory.parent) not in str(rows)
    assert "unpublished" not in str(rows)


def test_demo_serves_links_without_modifying_files(demo_directory, page):
    modification_times = read_modification_times(demo_directory)
    [run_id] = list_runs(Workspace(demo_directory / "workspace"))["run_id"]
    with serve_demo(demo_directory) as url:
        page.goto(f"{url}/baselines?run={run_id}&protocol=paper")
        expect(page.get_by_text("Optimistic, and only for comparison")).to_be_visible()
        expect(page.get_by_role("link", name="Your data")).to_have_count(0)
        page.goto(f"{url}/?protein=https://www.example.org/a@example.org")
        expect(page.get_by_text("Not a current accession")).to_be_visible()
        expect(page.locator("[data-testid=stAlert] a")).to_have_count(0)
        page.goto(f"{url}/?protein=TOMM20")
        expect(page.get_by_text("TOMM20 (Q15388): Mitochondrion")).to_be_visible()
        page.get_by_label("Gene, accession or sequence").fill("CAT")
        page.keyboard.press("Enter")
        page.wait_for_url("**/?protein=CAT")
        page.go_back()
        expect(page.get_by_text("TOMM20 (Q15388): Mitochondrion")).to_be_visible()
        page.get_by_text("Use the sequence only").click()
        expect(page.get_by_text("nothing but the sequence")).to_be_visible()
        page.wait_for_url(lambda url: "sequence_only=true" in url)
        page.goto(page.url)
        expect(page.get_by_text("nothing but the sequence")).to_be_visible()
        page.get_by_text("Paste a list or FASTA").click()
        page.locator("textarea").fill("".join(f">a\nMKV{'L' * length}\n" for length in range(51)))
        page.get_by_role("button", name="Predict").click()
        expect(page.get_by_text("over this page's limit of 50")).to_be_visible()
        assert "protein" not in page.url
    assert read_modification_times(demo_directory) == modification_times
