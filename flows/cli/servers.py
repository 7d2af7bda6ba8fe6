"""The commands that serve or host subloc."""

import sys
from contextlib import suppress
from typing import Annotated

import typer

from subloc.flows.cli.options import ModelName, OutputDirectory, Port
from subloc.flows.servers.processes import DASHBOARD_PORT, PREFECT_PORT
from subloc.storage.workspace import Workspace

app = typer.Typer()


@app.command("up")
def start_servers(
    port: Port = DASHBOARD_PORT,
    prefect_port: Annotated[
        int, typer.Option(min=1, max=65535, help="Prefect's port.")
    ] = PREFECT_PORT,
) -> None:
    """Start Prefect and the dashboard, and run the quick study if there is none."""
    from subloc.flows.servers.services import serve_all

    with suppress(KeyboardInterrupt):
        serve_all(Workspace.from_environment(), prefect_port, port)


@app.command("dashboard")
def serve_dashboard(port: Port = DASHBOARD_PORT) -> None:
    """Serve the dashboard alone."""
    from subloc.flows.servers.processes import find_free_port
    from subloc.flows.servers.services import monitor_processes, serve_dashboard

    workspace = Workspace.from_environment()
    with (
        suppress(KeyboardInterrupt),
        serve_dashboard(workspace, find_free_port(port, "--port")) as server,
    ):
        monitor_processes(server)


@app.command("deploy")
def register_deployments() -> None:
    """Register the deployments with your own Prefect server, at PREFECT_API_URL."""
    from subloc.flows.servers.services import WORK_POOL, deploy_to_external_server

    deploy_to_external_server(Workspace.from_environment())
    print(f"Deployed. Run them with: prefect worker start --pool {WORK_POOL}", file=sys.stderr)


@app.command("export-demo")
def export_demo(
    directory: OutputDirectory,
    run_ids: Annotated[
        list[str] | None, typer.Option("--run", help="May be repeated. [default: the latest study]")
    ] = None,
    model: ModelName = None,
) -> None:
    """Write a read-only dashboard that is ready to host."""
    from subloc.flows.servers.demo import export_demo
    from subloc.storage.models import find_model
    from subloc.storage.runs import list_runs

    workspace, selected_model = Workspace.from_environment(), find_model(model)
    studies = list_runs(workspace).query("results and status == 'finished'")
    run_ids = run_ids or studies["run_id"][:1].tolist()
    byte_count = export_demo(workspace, run_ids, selected_model, directory)
    print(
        f"{directory} ({byte_count // 10**6} MB) has the model {selected_model.name} with its "
        f"labels, and these runs: {', '.join(run_ids) or 'none'}. Visitors can read them all.",
        file=sys.stderr,
    )
