"""Browser benchmarks: a demo's memory with ten concurrent sessions, and warm page latency.

Usage: python -m benchmarks.hosted demo DIRECTORY | pages
`demo` installs the directory of `subloc export-demo` in a new environment; `pages` serves the
workspace.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from subloc.core.datasets.dataset import Dataset
from subloc.dashboard.app import PREDICTOR_PAGES, STUDY_PAGES
from subloc.flows.servers.processes import find_free_port, is_healthy

SESSION_COUNT, NEW_SEQUENCE_COUNT = 10, 50
CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
IDLE_SELECTOR = "[data-test-script-state=notRunning]"
# Measures from a click or key press until the script has ended and its figures are painted.
TIMER_SCRIPT = """() => {
    const app = document.querySelector("[data-test-script-state]");
    const waitForFrame = () => new Promise(requestAnimationFrame);
    const findPendingChart = () =>
        app.querySelector("[data-testid=stPlotlyChart]:not(:has(.main-svg g))");
    window.seconds = null;
    new MutationObserver(async () => {
        if (app.dataset.testScriptState !== "notRunning") return;
        do await waitForFrame(); while (findPendingChart());
        await waitForFrame();
        window.seconds ??= (performance.now() - window.actionTime) / 1000;
    }).observe(app, {attributeFilter: ["data-test-script-state"]});
    for (const event of ["click", "keydown"])
        addEventListener(event, () => window.actionTime = performance.now(), true);
}"""


@contextmanager
def start_server_and_browser(
    command: list[str], port: int, directory: str
) -> Iterator[tuple[int, Browser]]:
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    with (
        subprocess.Popen(command, cwd=directory, env=environment) as server,
        sync_playwright() as playwright,
    ):
        try:
            while not is_healthy(f"http://127.0.0.1:{port}/_stcore/health"):
                assert server.poll() is None
                time.sleep(0.2)
            chromium = shutil.which("chromium")
            yield (
                server.pid,
                playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS),
            )
        finally:
            server.terminate()


def measure_demo_memory(directory: str) -> None:
    """Print peak memory as each session predicts ids and new sequences, then opens every page."""
    proteins, port = Dataset().proteins, find_free_port()
    with tempfile.TemporaryDirectory() as temporary_directory:
        subprocess.run([sys.executable, "-m", "venv", temporary_directory], check=True)
        install_command = [
            f"{temporary_directory}/bin/pip",
            "install",
            "-q",
            "-r",
            f"{directory}/requirements.txt",
        ]
        subprocess.run(install_command, check=True)
        command = [f"{temporary_directory}/bin/streamlit", "run", "streamlit_app.py"]
        command += ["--server.address=127.0.0.1", f"--server.port={port}"]
        with start_server_and_browser(command, port, directory) as (pid, browser):
            pages = [browser.new_page() for _ in range(SESSION_COUNT)]

            def print_peak_memory(step: str, expected_heading: str) -> None:
                for page in pages:
                    page.get_by_role("heading", name=expected_heading).first.wait_for()
                    page.wait_for_selector(IDLE_SELECTOR)
                    assert not page.locator("[data-testid=stException]").count()
                status = Path(f"/proc/{pid}/status").read_text().split()
                peak_gigabytes = int(status[status.index("VmHWM:") + 1]) * 1024 / 1e9
                print(f"{step}: peak {peak_gigabytes:.2f} GB", flush=True)

            for page in pages:
                page.set_default_timeout(600_000)
                page.goto(f"http://127.0.0.1:{port}/?protein=TP53")
            print_peak_memory("One id", "Why")
            for kind, count in {"ids": 2000, "new sequences": NEW_SEQUENCE_COUNT}.items():
                for index, page in enumerate(pages):
                    sample = proteins.sample(count, random_state=index)
                    fasta = "".join(f">a\n{sequence[3:]}\n" for sequence in sample["sequence"])
                    page.get_by_text("Paste a list or FASTA").click()
                    page.locator("textarea").fill(
                        " ".join(sample.index) if kind == "ids" else fasta
                    )
                for page in pages:
                    page.get_by_role("button", name="Predict").click()
                print_peak_memory(f"{count:,} {kind}", f"{count:,} queries")
            for title in [*STUDY_PAGES, *PREDICTOR_PAGES]:
                for page in pages:
                    page.get_by_role("link", name=title).click()
                print_peak_memory(title, title)


def measure_page_latency() -> None:
    port = find_free_port()
    command = [
        sys.executable,
        "-P",
        "-m",
        "subloc.flows.cli.main",
        "dashboard",
        "--port",
        str(port),
    ]
    with start_server_and_browser(command, port, ".") as (_, browser):
        page = browser.new_page()
        page.goto(f"http://127.0.0.1:{port}/?protein=TP53")
        page.get_by_text("What each input contributed").wait_for()
        search_seconds = []
        for gene in ("CAT", "ALB", "LMNB1", "CANX", "SDHA"):
            page.get_by_label("Gene, accession or sequence").fill(gene)
            search_seconds.append(_time_action(page, "Enter"))
        print(f"One id: {statistics.median(search_seconds):.2f} s")
        titles = [*STUDY_PAGES, *PREDICTOR_PAGES]
        rounds = [[_time_action(page, title) for title in titles] for _ in range(4)]
        for title, *seconds in zip(titles, *rounds[1:], strict=True):
            print(f"{title}: {statistics.median(seconds):.2f} s")


def _time_action(page: Page, action: str) -> float:
    page.wait_for_selector(IDLE_SELECTOR)
    page.wait_for_timeout(500)
    page.evaluate(TIMER_SCRIPT)
    if action == "Enter":
        page.keyboard.press(action)
    else:
        page.get_by_role("link", name=action).click()
    return page.wait_for_function("window.seconds").json_value()


if __name__ == "__main__":
    {"demo": measure_demo_memory, "pages": measure_page_latency}[sys.argv[1]](*sys.argv[2:])
