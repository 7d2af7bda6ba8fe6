"""Flows that can be cancelled from Prefect, from the dashboard or by a signal.

Prefect offers Cancel only for a deployment's run, and only a worker acts on it. So a flow that is
called directly attaches its run to its deployment, and polls its own state.
"""

import functools
import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from uuid import UUID

import httpx
from prefect import Flow, get_client
from prefect.client.schemas.filters import FlowRunFilter, FlowRunFilterId, TaskRunFilter
from prefect.client.schemas.objects import FlowRun
from prefect.context import FlowRunContext
from prefect.exceptions import Abort, ObjectNotFound, TerminationSignal
from prefect.flow_engine import run_flow
from prefect.settings import PREFECT_API_URL
from prefect.states import Cancelled, Pending
from prefect.utilities.callables import get_call_parameters

from subloc.flows.execution.progress import flush_prefect_queues
from subloc.flows.servers.processes import kill_child_processes, list_child_processes
from subloc.storage.flow_runs import is_cancellation_requested, register_flow_run
from subloc.storage.workspace import Workspace

POLL_INTERVAL_SECONDS = 1
CANCEL_SIGNAL = signal.SIGUSR1
"""Not SIGINT, which a background process can inherit as ignored."""
API_ERRORS = (httpx.HTTPError, ObjectNotFound)


class RunCancelled(Abort, KeyboardInterrupt):
    """A KeyboardInterrupt that, as an Abort, Prefect does not record as a crash."""


class CancellableFlow(Flow[..., str]):
    """A flow whose direct calls are runs of its deployment, if the server has one."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if FlowRunContext.get() or keywords.keys() & {"return_state", "wait_for"}:
            return super().__call__(*arguments, **keywords)
        parameters = get_call_parameters(self.fn, arguments, keywords)
        return run_flow(self, self._create_deployment_run(parameters), parameters)

    def _create_deployment_run(self, parameters: dict[str, Any]) -> FlowRun | None:
        """Return a Pending run, which no worker takes, or None if no deployment accepts it."""
        deployment_name = self.name
        if self.name == "study":  # it has a deployment for each preset
            deployment_name = getattr(parameters["settings"], "preset", "quick")
        with suppress(*API_ERRORS), get_client(sync_client=True) as client:
            deployment = client.read_deployment_by_name(f"{self.name}/{deployment_name}")
            return client.create_flow_run_from_deployment(
                deployment.id, parameters=self.serialize_parameters(parameters), state=Pending()
            )
        return None


def create_cancellable_flow(name: str) -> Callable[[Callable[..., str]], CancellableFlow]:
    """Return a decorator like `prefect.flow(name=name)`."""

    def create_flow(function: Callable[..., str]) -> CancellableFlow:
        @functools.wraps(function)
        def call_function(*arguments: Any, **keywords: Any) -> str:
            with _handle_cancellation():
                return function(*arguments, **keywords)

        return CancellableFlow(call_function, name=name)

    return create_flow


@contextmanager
def _handle_cancellation() -> Iterator[None]:
    """On a cancel or a signal, mark the flow run as Cancelled and kill the programs it started."""
    context = FlowRunContext.get()
    assert context and context.flow_run
    flow_run_id, workspace = context.flow_run.id, Workspace.from_environment()
    is_worker_process = "PREFECT__FLOW_RUN_ID" in os.environ
    earlier_children = list_child_processes()
    client = context.client

    def is_cancelled() -> bool:
        if is_cancellation_requested(workspace, str(flow_run_id)):
            return True
        if not is_worker_process:  # a worker polls the state itself, and sends SIGTERM
            with suppress(*API_ERRORS):
                state = client.read_flow_run(flow_run_id).state  # type: ignore[union-attr]
                return bool(state and (state.is_cancelling() or state.is_cancelled()))
        return False

    try:
        with register_flow_run(workspace, str(flow_run_id), PREFECT_API_URL.value() or ""):
            try:
                with _interrupt_on_condition(is_cancelled):
                    yield
            except (KeyboardInterrupt, TerminationSignal) as error:
                try:
                    _set_cancelled_states(flow_run_id)
                finally:
                    kill_child_processes(excluded_pids=earlier_children)
                raise RunCancelled("The run was cancelled.") from error
    except RunCancelled:
        if is_worker_process:
            os._exit(0)  # a normal exit would wait for the running tasks
        raise


@contextmanager
def _interrupt_on_condition(condition: Callable[[], bool]) -> Iterator[None]:
    """Poll `condition` in a thread, and raise KeyboardInterrupt in the block once it is true."""
    if threading.current_thread() is not threading.main_thread():  # only that one gets signals
        yield
        return
    has_exited, exit_lock, thread_id = threading.Event(), threading.Lock(), threading.get_ident()

    def poll_condition() -> None:
        while not has_exited.wait(POLL_INTERVAL_SECONDS):
            if condition():
                with exit_lock:
                    if not has_exited.is_set():
                        signal.pthread_kill(thread_id, CANCEL_SIGNAL)
                return

    previous_handler = signal.signal(CANCEL_SIGNAL, signal.default_int_handler)
    threading.Thread(target=poll_condition, daemon=True).start()
    try:
        yield
    finally:
        with exit_lock:
            has_exited.set()
        signal.signal(CANCEL_SIGNAL, previous_handler)


def _set_cancelled_states(flow_run_id: UUID) -> None:
    """Set the flow run and its unfinished task runs to Cancelled, if the server is reachable."""
    with suppress(*API_ERRORS), get_client(sync_client=True) as client:
        client.set_flow_run_state(flow_run_id, Cancelled(), force=True)
        flush_prefect_queues()
        flow_run_filter = FlowRunFilter(id=FlowRunFilterId(any_=[flow_run_id]))
        unfinished_filter = TaskRunFilter(state={"type": {"any_": ["PENDING", "RUNNING"]}})
        for task_run in client.read_task_runs(
            flow_run_filter=flow_run_filter, task_run_filter=unfinished_filter
        ):
            client.set_task_run_state(task_run.id, Cancelled(), force=True)
