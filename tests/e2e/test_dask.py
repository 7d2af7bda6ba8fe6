"""Flows on a Dask scheduler with two worker processes, on the loopback interface."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pandas as pd
import pytest

from subloc.core.errors import ProcessError
from subloc.flows.servers.processes import find_free_port
from subloc.storage.run_reader import RunReader
from subloc.storage.runs import list_runs
from subloc.storage.workspace import Workspace


@pytest.fixture
def cluster(prefect_server):
    from distributed import Client

    address = f"tcp://127.0.0.1:{find_free_port()}"
    dask = [sys.executable, "-P", "-m", "dask"]
    common_options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    scheduler = [*dask, "scheduler", "--port", address.rsplit(":")[-1], *common_options]
    worker = [*dask, "worker", address, "--nthreads", "1", "--no-nanny", *common_options]
    with ExitStack() as stack:
        for command in (scheduler, worker, worker):
            stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        client = stack.enter_context(Client(address, timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        yield client


@pytest.mark.slow
def test_results_equal_local_run_after_worker_is_killed(cluster, run_flow, study_cli_copy):
    for entry in study_cli_copy.home.glob("cache/score_counts-*"):
        shutil.rmtree(entry)
    pids, killed = cluster.run(os.getpid), []

    def kill_worker_during_sweep():
        deadline = time.monotonic() + 120
        while not killed and time.monotonic() < deadline:
            busy_workers = [worker for worker, tasks in cluster.processing().items() if tasks]
            if busy_workers and len(list(study_cli_copy.home.glob("cache/score_counts-*"))) > 3:
                os.kill(pids[busy_workers[0]], signal.SIGKILL)
                killed.append(busy_workers[0])
            time.sleep(0.02)

    kill_thread = threading.Thread(target=kill_worker_during_sweep)
    kill_thread.start()
    computed = run_flow("training", scheduler=cluster.scheduler.address)
    kill_thread.join()
    assert killed
    assert len(cluster.nthreads()) == 1
    assert computed.count("score_counts") >= 31  # the killed worker may have finished its task
    workspace = Workspace.from_environment()
    remote, local = (RunReader(workspace, run) for run in list_runs(workspace)["run_id"])
    pd.testing.assert_frame_equal(remote.get_results(), local.get_results())


def test_unreachable_scheduler_raises_process_error(run_flow):
    with pytest.raises(ProcessError, match="Cannot connect to the Dask scheduler"):
        run_flow(scheduler=f"tcp://127.0.0.1:{find_free_port()}")
