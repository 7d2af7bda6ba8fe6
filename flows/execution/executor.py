"""Execution of jobs as cached Prefect tasks, on local threads or on a Dask cluster."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from queue import Empty, Queue
from typing import Any

import pandas as pd
from prefect import Task
from prefect.exceptions import TerminationSignal
from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner
from threadpoolctl import threadpool_limits

from subloc.core.errors import MissingDependencyError, ProcessError
from subloc.core.settings import Settings
from subloc.flows.execution.jobs import Job, execute_job
from subloc.flows.execution.progress import ProgressArtifact, StageProgress
from subloc.storage.cache import CacheEntry
from subloc.storage.recorder import Recorder


class Executor:
    """Runs jobs, and records them in the run's `tasks` and `embeddings` tables."""

    def __init__(self, runner: TaskRunner[Any], recorder: Recorder) -> None:
        self._runner, self._recorder = runner, recorder
        self._cache_directory = recorder.workspace.cache
        self._cache_directory.mkdir(parents=True, exist_ok=True)
        self.progress_artifact = ProgressArtifact()
        self.computed_count = self.cached_count = 0
        self._finished_keys: set[str] = set()
        self._futures: list[Any] = []

    def run_job(self, job: Job) -> CacheEntry:
        return self.run_jobs(job.title, {job.title: job})[job.title]

    def run_jobs[Tag: Hashable](self, stage: str, jobs: Mapping[Tag, Job]) -> dict[Tag, CacheEntry]:
        """Return each job's cache entry, in the order of `jobs`."""
        entries = dict(self.iterate_results(stage, jobs))
        return {tag: entries[tag] for tag in jobs}

    def iterate_results[Tag: Hashable](
        self, stage: str, jobs: Mapping[Tag, Job]
    ) -> Iterator[tuple[Tag, CacheEntry]]:
        """Run `jobs`, and yield their entries in order of completion. Equal keys run once."""
        tags_by_key: defaultdict[str, list[Tag]] = defaultdict(list)
        for tag, job in jobs.items():
            if (key := job.cache_key) in self._finished_keys:
                yield tag, self._get_entry(key)
            else:
                tags_by_key[key].append(tag)
        unique_jobs = {key: jobs[tags[0]] for key, tags in tags_by_key.items()}
        completions: Queue[str] = Queue()
        futures = {
            key: self._submit_job(job, key, completions.put) for key, job in unique_jobs.items()
        }
        with StageProgress(stage, len(futures), self.progress_artifact) as progress:
            for _ in futures:
                key = self._wait_for_completion(completions, progress)
                seconds = futures[key].result()
                cached = futures[key].state.name == "Cached"
                progress.report_task(unique_jobs[key].title, None if cached else seconds)
                self._record_job(unique_jobs[key], key, cached, seconds)
                yield from ((tag, self._get_entry(key)) for tag in tags_by_key[key])
        self._futures = [future for future in self._futures if not future.wrapped_future.done()]

    def cancel_queued_tasks(self) -> None:
        """Cancel the submitted tasks that have not started, without waiting for the others."""
        for future in reversed(self._futures):
            if not future.wrapped_future.done():
                future.wrapped_future.cancel()

    def _get_entry(self, key: str) -> CacheEntry:
        return CacheEntry(self._cache_directory / key)

    def _submit_job(
        self, job: Job, key: str, on_completion: Callable[[str], None]
    ) -> PrefectFuture[float]:
        entry = self._get_entry(key)
        task = Task(
            execute_job,
            name=job.function.__name__.replace("_", " "),
            description=job.function.__doc__,
            # Prefect treats this as a format string, and a title can contain a user's text.
            task_run_name=job.title.replace("{", "{{").replace("}", "}}"),
            cache_key_fn=lambda context, parameters: key,
            refresh_cache=not entry.is_intact(),
            result_storage=self._cache_directory / "prefect",
            result_serializer="json",
        )
        future = self._runner.submit(task, {"job": job, "directory": entry.directory})
        self._futures.append(future)
        future.add_done_callback(lambda _: on_completion(key))
        return future

    def _wait_for_completion(self, completions: Queue[str], progress: StageProgress) -> str:
        while True:
            try:
                return completions.get(timeout=1)
            except Empty:
                self._recorder.flush()  # while idle, so that the dashboard shows partial results
                progress.refresh_display()

    def _record_job(self, job: Job, key: str, cached: bool, seconds: float) -> None:
        self._finished_keys.add(key)
        self.cached_count += cached
        self.computed_count += not cached
        row = {"task": job.title, "cached": cached, "seconds": 0.0 if cached else seconds}
        self._recorder.add_rows("tasks", pd.DataFrame([row]), cache_key=key)
        if job.embedding_name:
            embedding = pd.DataFrame({"name": [job.embedding_name]})
            self._recorder.add_rows("embeddings", embedding, cache_key=key)


@contextmanager
def open_executor(settings: Settings, recorder: Recorder) -> Iterator[Executor]:
    with threadpool_limits(1), ExitStack() as stack:
        runner = stack.enter_context(_create_task_runner(settings))
        executor = Executor(runner, recorder)
        try:
            yield executor
        except KeyboardInterrupt, TerminationSignal:  # Prefect raises the latter on cancellation
            stack.pop_all()  # closing the runner would wait for the running tasks
            executor.cancel_queued_tasks()
            raise


def _create_task_runner(settings: Settings) -> TaskRunner[Any]:
    if not settings.scheduler:
        return ThreadPoolTaskRunner(max_workers=settings.thread_count)
    try:
        from distributed import Client
        from prefect_dask import DaskTaskRunner
    except ImportError as error:
        raise MissingDependencyError(
            '`scheduler` requires the dask extra. Run: pip install ".[dask]"'
        ) from error
    try:
        Client(settings.scheduler, timeout=10).close()
    except (OSError, ValueError) as error:
        raise ProcessError(
            f"Cannot connect to the Dask scheduler at {settings.scheduler}."
        ) from error
    return DaskTaskRunner(address=settings.scheduler)
