"""The inbox: a durable queue of row batches, so that a run never needs the database's lock.

A batch is a directory with one Parquet file per table, and the schema version of its writer.
"""

import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from pathlib import Path

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from duckdb import DuckDBPyConnection

from subloc.core.formats.atomic_write import stage_path
from subloc.storage.schema import SCHEMA_VERSION, list_run_tables, run_migrations
from subloc.storage.workspace import Workspace

VERSION_FILE = "schema_version"
DEFAULT_BATCH_VERSION = 2
"""The version of a batch without VERSION_FILE, which subloc 0.3.0 and earlier did not write."""
UPSERT_TABLES = ("runs", "embeddings")
"""The tables in which a row replaces an earlier row with the same primary key."""


def enqueue_batch(workspace: Workspace, tables: Mapping[str, pd.DataFrame], run_id: str) -> None:
    """Atomically add a batch with the rows of `tables`, by table name, to the inbox."""
    name = f"{run_id}.{time.time_ns()}.{uuid.uuid4().hex[:8]}.batch"
    with stage_path(workspace.inbox / name) as staged_batch:
        staged_batch.mkdir()
        (staged_batch / VERSION_FILE).write_text(str(SCHEMA_VERSION))
        for table, rows in tables.items():
            rows.to_parquet(staged_batch / f"{table}.parquet", index=False)


def list_pending_batches(workspace: Workspace) -> list[Path]:
    """Return the complete batches in the inbox, with each run's in the order of writing."""
    return sorted(workspace.inbox.glob("*.batch"))


def insert_batches(connection: DuckDBPyConnection, batches: Sequence[Path]) -> None:
    """Insert the batches that the table `batches` does not list yet, and list them there."""
    new_batches = [batch for batch in batches if _register_batch(connection, batch)]
    for version, group in groupby(new_batches, _read_batch_version):
        if version < SCHEMA_VERSION:
            _insert_old_batches(connection, group, version)
        else:
            _insert_batch_files(connection, group)


def _register_batch(connection: DuckDBPyConnection, batch: Path) -> bool:
    """Add `batch` to the table `batches`. Return False if it was already there."""
    if connection.execute("FROM batches WHERE batch = ?", [batch.stem]).fetchone():
        return False
    connection.execute("INSERT INTO batches VALUES (?)", [batch.stem])
    return True


def _read_batch_version(batch: Path) -> int:
    version_path = batch / VERSION_FILE
    return int(version_path.read_text()) if version_path.exists() else DEFAULT_BATCH_VERSION


def _insert_old_batches(
    connection: DuckDBPyConnection, batches: Iterable[Path], version: int
) -> None:
    """Load `batches` into an in-memory database of schema `version`, migrate it and copy it."""
    with duckdb.connect() as staging:
        run_migrations(staging, 0, version)
        _insert_batch_files(staging, batches)
        run_migrations(staging, version)
        for table in list_run_tables(staging):
            _insert_rows(connection, table, staging.table(table).to_arrow_table())


def _insert_batch_files(connection: DuckDBPyConnection, batches: Iterable[Path]) -> None:
    tables = list_run_tables(connection)
    for batch in batches:
        for table in tables:
            if (path := batch / f"{table}.parquet").exists():
                # Arrow reads the file, because DuckDB treats a bracket in a path as a glob pattern.
                _insert_rows(connection, table, pq.read_table(path))


def _insert_rows(connection: DuckDBPyConnection, table: str, rows: pa.Table) -> None:
    statement = "INSERT OR REPLACE" if table in UPSERT_TABLES else "INSERT"
    connection.register("incoming", rows)
    connection.execute(f"{statement} INTO {table} BY NAME FROM incoming")
    connection.unregister("incoming")
