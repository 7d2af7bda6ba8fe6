import signal
import socket
import subprocess

import pytest

from subloc.core.errors import ProcessError
from subloc.flows.servers.processes import (
    HOST,
    find_free_port,
    kill_child_processes,
    list_child_processes,
    run_in_background,
)


def test_find_free_port_rejects_port_in_use():
    with (
        socket.create_server((HOST, 0)) as listener,
        pytest.raises(ProcessError, match="choose another with --port"),
    ):
        find_free_port(listener.getsockname()[1], "--port")


def test_require_running_names_log_after_exit(tmp_path):
    log_path = tmp_path / "logs" / "server.log"
    with run_in_background("server", log_path, "no_such_module") as server:
        server.process.wait()
        with pytest.raises(ProcessError, match=r"The server stopped.*server\.log"):
            server.require_running()
    assert "no_such_module" in log_path.read_text()


def test_kill_child_processes_kills_descendants_except_excluded():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as excluded:
        earlier_children = list_child_processes()
        command = ["sh", "-c", "sleep 60 & echo started; wait"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as shell:
            shell.stdout.readline()
            kill_child_processes(earlier_children)
            shell.communicate(timeout=10)  # the pipe stays open while `sleep` is alive
        assert (shell.returncode, excluded.poll()) == (-signal.SIGKILL, None)
