"""Background processes that exit with their parent, and checks of loopback ports and URLs.

Run as `python -m`, this module is the wrapper that `run_in_background` starts.
"""

import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from subloc.core.errors import ProcessError

HOST = "127.0.0.1"
DASHBOARD_PORT, PREFECT_PORT = 8501, 4200
START_TIMEOUT_SECONDS = 180
STOP_TIMEOUT_SECONDS = 8


@dataclass(frozen=True)
class BackgroundProcess:
    name: str
    process: subprocess.Popen[bytes]
    log_path: Path | None

    def require_running(self) -> None:
        """Raise ProcessError if the process has exited."""
        if self.process.poll() is not None:
            raise ProcessError(f"The {self.name} stopped. Its log is {self.log_path}.")

    def wait_until_healthy(self, health_url: str) -> None:
        """Block until `health_url` responds. Raise ProcessError on exit or on timeout."""
        deadline = time.monotonic() + START_TIMEOUT_SECONDS
        while not is_healthy(health_url):
            self.require_running()
            if time.monotonic() > deadline:
                raise ProcessError(
                    f"The {self.name} did not start within {START_TIMEOUT_SECONDS} s. "
                    f"Its log is {self.log_path}."
                )
            time.sleep(0.1)


@contextmanager
def run_in_background(
    name: str, log_path: Path | None, module: str, *arguments: str
) -> Iterator[BackgroundProcess]:
    """Run the Python `module` in a new process group, which is killed when the block exits.

    Its output is appended to `log_path`, or goes to standard error if that is None.
    """
    if log_path:
        log_path.parent.mkdir(parents=True, exist_ok=True)
    with log_path.open("ab") if log_path else open(os.dup(2), "wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, module, *arguments],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    with process:
        try:
            yield BackgroundProcess(name, process, log_path)
        finally:
            process.terminate()
            try:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(STOP_TIMEOUT_SECONDS)
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)


def list_child_processes() -> set[int]:
    """Return the ids of this process's descendants that are in its process group."""
    process_group = os.getpgrp()
    parent_pids = {
        pid: parent for pid, parent, group in _list_processes() if group == process_group
    }
    descendants, generation = set(), {os.getpid()}
    while generation := {pid for pid, parent in parent_pids.items() if parent in generation}:
        descendants |= generation
    return descendants


def kill_child_processes(excluded_pids: Collection[int] = ()) -> None:
    """Kill the processes of `list_child_processes`, such as MMseqs2, except `excluded_pids`."""
    stopped_pids: set[int] = set()
    # Stop them first: a child that is forked just before its parent dies would be reparented.
    while new_pids := list_child_processes() - {*excluded_pids, *stopped_pids}:
        stopped_pids |= new_pids
        _send_signal(new_pids, signal.SIGSTOP)
    _send_signal(stopped_pids, signal.SIGKILL)


def _send_signal(pids: Collection[int], signal_number: int) -> None:
    for pid in pids:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal_number)


def _list_processes() -> Iterator[tuple[int, ...]]:
    """Yield the id, the parent's id and the process group of each process."""
    if sys.platform == "linux":  # a container may lack `ps`
        for name in filter(str.isdecimal, os.listdir("/proc")):
            with suppress(OSError, IndexError):
                fields = Path("/proc", name, "stat").read_bytes().rpartition(b")")[2].split()
                yield int(name), int(fields[1]), int(fields[2])
    else:
        command = ["ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid="]
        for line in subprocess.check_output(command, process_group=0).splitlines():
            yield tuple(map(int, line.split()))


def is_healthy(url: str) -> bool:
    """Return whether a GET request for `url`, sent without a proxy, succeeds."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        opener.open(url, timeout=2).close()
    except OSError:
        return False
    return True


def find_free_port(port: int = 0, option_name: str = "") -> int:
    """Return `port` if it is free, or any free port if it is 0.

    Raises:
        ProcessError: If `port` is in use. The message suggests the option `option_name`.
    """
    try:
        with socket.create_server((HOST, port)) as listener:
            return listener.getsockname()[1]
    except OSError as error:
        raise ProcessError(
            f"Port {port} is not free. Stop the process that uses it, or choose another with "
            f"{option_name}."
        ) from error


def _kill_group_on_parent_exit(pipe_descriptor: int) -> None:
    os.read(pipe_descriptor, 1)  # the parent never writes, so this returns only at end of file
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    threading.Thread(target=_kill_group_on_parent_exit, args=[os.dup(0)], daemon=True).start()
    sys.argv = sys.argv[1:]
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
