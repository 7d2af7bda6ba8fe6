"""Listing, finding and deleting a workspace's runs, and pruning the cache that they use."""

import shutil
from collections.abc import Sequence
from typing import Literal

import pandas as pd
from filelock import FileLock

from subloc.core.errors import InputError, StorageError
from subloc.core.formats.atomic_write import STAGING_PREFIX
from subloc.storage import database
from subloc.storage.inbox import list_pending_batches
from subloc.storage.schema import list_run_tables
from subloc.storage.workspace import Workspace

RunOutput = Literal["results", "scores", "folds", "model"]


def list_runs(workspace: Workspace) -> pd.DataFrame:
    """Return the table `runs`, newest first, with a Boolean column for each RunOutput.

    A run whose process was killed has the status `interrupted`.
    """
    database.commit_inbox(workspace, timeout=0)
    runs = database.run_query(
        workspace,
        """SELECT *, run_id IN (SELECT run_id FROM results) AS results,
                     run_id IN (SELECT run_id FROM results UNION SELECT run_id FROM audit)
                         AS scores,
                     run_id IN (SELECT run_id FROM folds) AS folds,
                     run_id IN (SELECT run_id FROM models WHERE model = 'paper') AS model
           FROM runs ORDER BY started_at DESC""",
    )
    running_ids = runs["run_id"][runs["status"] == "running"]
    killed_ids = [run_id for run_id in running_ids if _is_killed(workspace, run_id)]
    runs.loc[runs["run_id"].isin(killed_ids), "status"] = "interrupted"
    return runs


def require_runs(workspace: Workspace, run_ids: Sequence[str]) -> pd.DataFrame:
    """Return the rows of `list_runs` for `run_ids`. Raise InputError if an ID is unknown."""
    runs = list_runs(workspace)
    if unknown_ids := set(run_ids) - set(runs["run_id"]):
        latest_ids = ", ".join(runs["run_id"][:5]) or "none"
        raise InputError(f"There is no run {min(unknown_ids)!r}. The latest runs: {latest_ids}.")
    return runs[runs["run_id"].isin(run_ids)]


def find_run(workspace: Workspace, output: RunOutput, run_id: str | None = None) -> pd.Series:
    """Return the run `run_id`, or else the latest run that has `output`, preferring finished runs.

    Raises:
        InputError: If `run_id` is unknown, or no candidate run has `output`.
    """
    if run_id is None:
        database.require_empty_inbox(workspace)  # the latest run may be in the inbox
    runs = list_runs(workspace) if run_id is None else require_runs(workspace, [run_id])
    candidates = runs[runs[output]].sort_values(
        "status", key=lambda status: status != "finished", kind="stable"
    )
    if not candidates.empty:
        return candidates.iloc[0]
    scope = f"Run {run_id}" if run_id else f"The workspace {workspace.home}"
    hint = "Run `subloc run` first."
    if (runs["status"] == "running").any():
        hint = "A study is still running."
    elif output == "model" and runs["results"].any():
        hint = "It requires a study with the forest, combined features and the `strict` protocol."
    raise InputError(f"{scope} has no {output} yet. {hint}")


def delete_runs(workspace: Workspace, run_ids: Sequence[str]) -> None:
    """Delete the database rows of `run_ids`. Model files and datasets are not deleted."""
    if (require_runs(workspace, run_ids)["status"] == "running").any():
        raise StorageError("A run cannot be deleted while it is running. Stop it first.")
    with database.open_writer(workspace) as connection:
        for table in list_run_tables(connection):
            connection.execute(f"DELETE FROM {table} WHERE run_id IN ?", [list(run_ids)])


def prune_cache(workspace: Workspace, *, include_used: bool) -> int:
    """Delete the cache entries that no stored run used, or all entries if `include_used`.

    Return the number of bytes freed.
    """
    database.require_empty_inbox(workspace)
    if (list_runs(workspace)["status"] == "running").any():
        raise StorageError("The cache cannot be pruned while a run is using it.")
    used_keys = database.run_query(workspace, "SELECT cache_key FROM tasks")["cache_key"]
    retained_names = set() if include_used else {*used_keys, "prefect"}
    freed_bytes = 0
    workspace.delete_abandoned_files()
    for entry in workspace.cache.glob("*/"):
        if entry.name not in retained_names and not entry.name.startswith(STAGING_PREFIX):
            freed_bytes += sum(path.stat().st_size for path in entry.rglob("*") if path.is_file())
            shutil.rmtree(entry)
    return freed_bytes


def _is_killed(workspace: Workspace, run_id: str) -> bool:
    """Return whether the run's process exited with no final status in the inbox or the database."""
    try:
        with FileLock(workspace.get_run_lock_path(run_id), blocking=False):
            has_pending_batch = any(
                batch.name.startswith(run_id) for batch in list_pending_batches(workspace)
            )
    except OSError:  # the process holds the lock, or the workspace is read-only
        return False
    final_rows = database.run_query(
        workspace, "FROM runs WHERE run_id = $run AND status != 'running'", run=run_id
    )
    return not has_pending_batch and final_rows.empty
