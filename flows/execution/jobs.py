"""The unit of work that is sent to a thread or a Dask worker. It has no access to the database."""

import operator
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from subloc.core.errors import StorageError
from subloc.flows.execution.cache_keys import compute_cache_key
from subloc.storage.cache import CacheContents, CacheEntry


@dataclass(frozen=True)
class Job:
    title: str
    function: Callable[..., Any]
    """A top-level function, so that it can be pickled and its code digested."""
    inputs: Mapping[str, Any]
    resources: Mapping[str, Any] = field(default_factory=dict)
    """Arguments that affect only the speed. They are not in the cache key."""
    versions: tuple[str, ...] = ()
    """Values that affect the result without being arguments, such as a checkpoint's digest."""
    adapter: Callable[..., CacheContents] = operator.call
    """Calls `function` with the arguments, and returns the contents to store."""
    embedding_name: str | None = None
    """The name under which `subloc export` writes the result, if it does."""

    @property
    def cache_key(self) -> str:
        return compute_cache_key(self.function, {"inputs": self.inputs, "versions": self.versions})


def execute_job(job: Job, directory: Path) -> float:
    """Write the job's cache entry to `directory`, and return the duration in seconds."""
    if not directory.parent.is_dir():
        raise StorageError(
            f"A Dask worker cannot access {directory.parent}. It must be on a shared file system."
        )
    start_time = time.perf_counter()
    threadpool_limits(1)  # tasks run in parallel, one to a core
    CacheEntry(directory).write(job.adapter(job.function, **job.inputs, **job.resources))
    return time.perf_counter() - start_time
