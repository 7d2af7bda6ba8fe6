"""Startup and supervision of the Prefect server, its worker and the dashboard.

Prefect reads its settings on import, so it is imported only after `configure_prefect` has run.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.resources import files
from uuid import UUID

from filelock import FileLock

from subloc.core.errors import InputError, ProcessError
from subloc.flows.servers.processes import (
    HOST,
    BackgroundProcess,
    find_free_port,
    is_healthy,
    run_in_background,
)
from subloc.storage.flow_runs import (
    FlowRunRecord,
    list_flow_runs,
    request_cancellation,
    unregister_flow_run,
)
from subloc.storage.workspace import Workspace

WORK_POOL = "subloc"
CANCEL_TIMEOUT_SECONDS = 20
STREAMLIT_OPTIONS: dict[str, object] = {
    "server.headless": True,
    "server.fileWatcherType": "none",
    "browser.gatherUsageStats": False,
    "client.toolbarMode": "viewer",
    "theme.light.primaryColor": "#2F6690",
    "theme.dark.primaryColor": "#3D7DB0",
}


def configure_prefect(workspace: Workspace) -> None:
    """Set the environment so that Prefect keeps its state in `workspace` and sends no analytics."""
    workspace.prefect.mkdir(parents=True, exist_ok=True)
    os.environ["SUBLOC_HOME"] = str(workspace.home)
    os.environ["PREFECT_HOME"] = str(workspace.prefect)
    os.environ["DO_NOT_TRACK"] = "1"
    os.environ["PREFECT_SERVER_ANALYTICS_ENABLED"] = "false"
    os.environ["PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY"] = "false"
    os.environ["PREFECT_SERVER_UI_SHOW_PROMOTIONAL_CONTENT"] = "false"
    os.environ["PREFECT_SERVER_UI_STATIC_DIRECTORY"] = str(workspace.prefect / "ui")
    os.environ["no_proxy"] = f"{HOST},{os.environ.get('no_proxy', os.environ.get('NO_PROXY', ''))}"


@contextmanager
def provide_prefect_api(workspace: Workspace) -> Iterator[Callable[[], None]]:
    """Provide a Prefect API: that of PREFECT_API_URL, that of `subloc up`, or a temporary server.

    Yield a function that blocks until the server is ready, so that the caller can work meanwhile.
    That function raises ProcessError if the server is unreachable.
    """
    configure_prefect(workspace)
    if (url := workspace.get_server_url("prefect")) and is_healthy(f"{url}/api/health"):
        os.environ.setdefault("PREFECT_API_URL", f"{url}/api")
    if os.environ.get("PREFECT_API_URL"):
        yield _check_prefect_api
    else:
        with _serve_prefect(workspace, find_free_port(), with_ui=False) as (_, wait_until_ready):
            yield wait_until_ready


@contextmanager
def serve_dashboard(workspace: Workspace, port: int) -> Iterator[BackgroundProcess]:
    """Serve the dashboard on `port` until the block exits. Yield its process once it is ready."""
    os.environ["SUBLOC_HOME"] = str(workspace.home)
    os.environ["SUBLOC_LOCAL"] = "1"
    options = STREAMLIT_OPTIONS | {"server.address": HOST, "server.port": port}
    app_path = str(files("subloc.dashboard") / "app.py")
    arguments = ["run", app_path, *(f"--{name}={value}" for name, value in options.items())]
    url, log_path = f"http://{HOST}:{port}", workspace.logs / "dashboard.log"
    with run_in_background("dashboard", log_path, "streamlit", *arguments) as server:
        server.wait_until_healthy(f"{url}/_stcore/health")
        print(f"Dashboard:  {url}", flush=True)
        with workspace.publish_server_url("dashboard", url):
            try:
                yield server
            finally:  # the runs that its pages started are in its process group
                _cancel_flow_runs(workspace, lambda run: run.process_group == server.process.pid)


def serve_all(workspace: Workspace, prefect_port: int, dashboard_port: int) -> None:
    """Serve Prefect, its worker and the dashboard until interrupted.

    If the workspace has no finished or running study, also start the quick study.
    """
    from subloc.storage.runs import list_runs

    find_free_port(prefect_port, "--prefect-port")
    find_free_port(dashboard_port, "--port")
    runs = list_runs(workspace)
    has_study = ((runs["flow"] == "study") & runs["status"].isin(["finished", "running"])).any()
    configure_prefect(workspace)
    prefect_url = f"http://{HOST}:{prefect_port}"
    print("Starting Prefect and the dashboard...", file=sys.stderr)
    with ExitStack() as stack:
        prefect_server, wait_until_ready = stack.enter_context(
            _serve_prefect(workspace, prefect_port, with_ui=True)
        )
        dashboard_server = stack.enter_context(serve_dashboard(workspace, dashboard_port))
        wait_until_ready()
        stack.enter_context(workspace.publish_server_url("prefect", prefect_url))
        _register_deployments(workspace)
        end_killed_flow_runs(workspace)
        arguments = ("worker", "start", "--pool", WORK_POOL, "--limit", "1")
        worker = stack.enter_context(
            run_in_background(
                "Prefect worker", workspace.logs / "worker.log", "prefect", *arguments
            )
        )
        print(f"Prefect UI: {prefect_url}", flush=True)
        print("Press Ctrl-C to stop.", file=sys.stderr)
        if not has_study:
            stack.enter_context(run_in_background("study", None, "subloc.flows.cli.main", "run"))
        try:
            monitor_processes(prefect_server, dashboard_server, worker)
        finally:  # while the server can still record their states
            _cancel_flow_runs(workspace, lambda run: run.api_url == f"{prefect_url}/api")


def deploy_to_external_server(workspace: Workspace) -> None:
    """Register the deployments with the server at PREFECT_API_URL."""
    if not os.environ.get("PREFECT_API_URL"):
        raise InputError(
            "Set PREFECT_API_URL to your server's API. `subloc up` registers its own deployments."
        )
    configure_prefect(workspace)
    _check_prefect_api()
    _register_deployments(workspace)


def monitor_processes(*processes: BackgroundProcess) -> None:
    """Block until interrupted. Raise ProcessError if one of `processes` exits."""
    while True:
        for process in processes:
            process.require_running()
        time.sleep(0.5)


def _cancel_flow_runs(workspace: Workspace, predicate: Callable[[FlowRunRecord], bool]) -> None:
    """Cancel the flow runs that satisfy `predicate`, and wait up to CANCEL_TIMEOUT_SECONDS."""
    deadline = time.monotonic() + CANCEL_TIMEOUT_SECONDS
    while time.monotonic() < deadline and (
        runs := [run for run in list_flow_runs(workspace) if run.is_alive and predicate(run)]
    ):
        for run in runs:
            request_cancellation(workspace, run.flow_run_id)
        time.sleep(0.1)


def end_killed_flow_runs(workspace: Workspace) -> None:
    """Set to Crashed each flow run whose process was killed before it could report a state."""
    for run in list_flow_runs(workspace):
        if run.is_alive:
            continue
        from prefect import get_client
        from prefect.exceptions import ObjectNotFound
        from prefect.states import Crashed

        with suppress(ObjectNotFound), get_client(sync_client=True) as client:
            flow_run = client.read_flow_run(UUID(run.flow_run_id))
            if not (flow_run.state and flow_run.state.is_final()):
                message = "The run's process was killed."
                client.set_flow_run_state(flow_run.id, Crashed(message=message), force=True)
        unregister_flow_run(workspace, run.flow_run_id)


def _check_prefect_api() -> None:
    from prefect import get_client

    with get_client(sync_client=True) as client:
        if client.api_healthcheck() is not None:
            raise ProcessError(
                "No Prefect server responds at PREFECT_API_URL. Start it, or unset the variable."
            )


@contextmanager
def _serve_prefect(
    workspace: Workspace, port: int, *, with_ui: bool
) -> Iterator[tuple[BackgroundProcess, Callable[[], None]]]:
    """Start a server. Yield its process, and a function that blocks until it is ready."""
    api_url = os.environ["PREFECT_API_URL"] = f"http://{HOST}:{port}/api"
    os.environ["PREFECT_SERVER_UI_API_URL"] = "/api"
    # With Prefect's default, any web page that the user visits could call the API and run code.
    os.environ["PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS"] = f"http://{HOST}:{port}"
    ui_option = "--ui" if with_ui else "--no-ui"
    arguments = ("server", "start", "--host", HOST, "--port", str(port), ui_option)
    log_path = workspace.logs / "prefect.log"
    # Two servers must not create or migrate Prefect's database at the same time.
    with (
        FileLock(workspace.prefect / "starting.lock") as startup_lock,
        run_in_background("Prefect server", log_path, "prefect", *arguments) as server,
    ):

        def wait_until_ready() -> None:
            server.wait_until_healthy(f"{api_url}/health")
            startup_lock.release()

        yield server, wait_until_ready


def _register_deployments(workspace: Workspace) -> None:
    """Register the deployments of prefect.yaml, and the work pool that they run on."""
    manifest_path = str(files("subloc.flows") / "prefect.yaml")
    subcommands = (
        ["work-pool", "create", WORK_POOL, "--type", "process", "--overwrite"],
        ["deploy", "--all", "--prefect-file", manifest_path],
    )
    log_path = workspace.logs / "deploy.log"
    log_path.parent.mkdir(parents=True, exist_ok=True)
    with log_path.open("wb") as output:
        for subcommand in subcommands:
            command = [sys.executable, "-P", "-m", "prefect", "--no-prompt", *subcommand]
            if subprocess.call(command, stdout=output, stderr=output, cwd=workspace.prefect):
                raise ProcessError(f"Prefect could not register the deployments. See {log_path}.")
