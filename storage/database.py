"""Connections to the workspace's DuckDB database.

DuckDB allows either one writing process or many reading processes. So each connection lasts for
one query or transaction, and opening one is retried until a timeout. Rows are written to the inbox
first, and every write transaction commits the inbox.
"""

import os
import shutil
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection

from subloc.core.errors import StorageError
from subloc.storage.inbox import insert_batches, list_pending_batches
from subloc.storage.schema import read_schema_version, run_migrations, upgrade_schema
from subloc.storage.workspace import Workspace

LOCK_TIMEOUT_SECONDS = 10.0
LOCK_POLL_SECONDS = 0.02
LOCK_ERROR_FRAGMENTS = (
    "lock on file",
    "different configuration",
    "already open",
    "file handle conflict",
)
"""DuckDB has no exception class for a file that is in use, so its messages are matched."""
CORRUPTION_ERROR_FRAGMENTS = ("read enough bytes", "Corrupt database", "not a valid DuckDB")
CONNECTION_CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "storage_compatibility_version": "v1.2.0",  # so that older DuckDB clients can open the file
    "autoinstall_known_extensions": False,
}

HEADER_BYTES = 3 * 4096
"""The size of the three headers that precede the blocks of a DuckDB file."""

_connection_lock = threading.RLock()  # a process cannot open the file in two modes at once


class DatabaseBusyError(StorageError):
    """Another program held the database's lock until the timeout."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"Another program has {path} open. Close it and try again; until then, new results "
            "stay in the workspace's inbox."
        )


class DatabaseCorruptError(StorageError):
    """The database file is truncated, or a part of it cannot be read."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(
            f"{path} is truncated or corrupt ({reason}), and was left unchanged. Restore it from "
            "a backup, or move it elsewhere to start a new database; models, datasets and the "
            "cache are stored separately."
        )


@contextmanager
def open_reader(
    workspace: Workspace, timeout: float = LOCK_TIMEOUT_SECONDS
) -> Iterator[DuckDBPyConnection]:
    """Yield a connection that has every table of the current schema and cannot modify the file.

    The tables that an older database lacks are created in memory, by its pending migrations.
    A workspace without a database has empty tables.

    Raises:
        DatabaseBusyError: If the file is still locked after `timeout` seconds.
        StorageError: If the file cannot be opened, is corrupt, or has a newer schema.
    """
    if workspace.database.exists():
        with _open_read_only(workspace.database, timeout) as connection:
            run_migrations(connection, read_schema_version(connection, workspace))
            yield connection
    else:
        with duckdb.connect() as connection:
            upgrade_schema(connection, 0)
            yield connection


@contextmanager
def open_writer(
    workspace: Workspace, timeout: float = LOCK_TIMEOUT_SECONDS
) -> Iterator[DuckDBPyConnection]:
    """Yield a connection in a transaction that has migrated the schema and inserted the inbox.

    Raises:
        DatabaseBusyError: If the file is still locked after `timeout` seconds.
        StorageError: If the file cannot be written, or has a newer schema.
    """
    check_schema_version(workspace, timeout)
    workspace.delete_abandoned_files()
    try:
        with _open_connection(_connect_read_write, workspace.database, timeout) as connection:
            batches = list_pending_batches(workspace)
            connection.begin()
            upgrade_schema(connection, read_schema_version(connection, workspace))
            insert_batches(connection, batches)
            yield connection
            connection.commit()
            for batch in batches:
                shutil.rmtree(batch)
    except (duckdb.IOException, duckdb.TransactionException, duckdb.FatalException) as error:
        raise StorageError(
            f"Cannot write to {workspace.database}; is the disk full? New results stay in the "
            f"inbox. ({str(error).splitlines()[0]})"
        ) from error


def check_schema_version(workspace: Workspace, timeout: float) -> None:
    """Raise StorageError if the database is truncated or has a newer schema, without writing."""
    if workspace.database.exists():
        with _open_read_only(workspace.database, timeout) as connection:
            read_schema_version(connection, workspace)


def run_query(workspace: Workspace, sql: str, **parameters: Any) -> pd.DataFrame:
    """Return the result of the read-only query `sql`, which refers to a parameter as `$name`."""
    with open_reader(workspace) as connection:
        return connection.execute(sql, parameters).df()


def commit_inbox(workspace: Workspace, timeout: float) -> bool:
    """Move the pending batches into the database, each exactly once.

    Return False if the database is still locked after `timeout` seconds. A read-only workspace is
    left unchanged.
    """
    if not list_pending_batches(workspace) or not os.access(workspace.home, os.W_OK):
        return True
    try:
        with open_writer(workspace, timeout):
            return True
    except DatabaseBusyError:
        return False


def require_empty_inbox(workspace: Workspace) -> None:
    """Commit the inbox, or raise DatabaseBusyError."""
    if not commit_inbox(workspace, LOCK_TIMEOUT_SECONDS):
        raise DatabaseBusyError(workspace.database)


@contextmanager
def _open_read_only(path: Path, timeout: float) -> Iterator[DuckDBPyConnection]:
    """Yield a read-only connection, and convert its read errors to DatabaseCorruptError."""
    with _open_connection(_attach_read_only, path, timeout) as connection:
        try:
            _check_file_size(connection, path)
            yield connection
        except (duckdb.IOException, duckdb.SerializationException) as error:
            if path.name not in str(error) and "checksum" not in str(error):
                raise  # the statement failed on another file
            raise DatabaseCorruptError(path, str(error).splitlines()[0]) from error


def _check_file_size(connection: DuckDBPyConnection, path: Path) -> None:
    """Raise DatabaseCorruptError if the file ends before a block that is in use."""
    [(block_bytes, block_count, used_count)] = connection.execute(
        "SELECT block_size, total_blocks, used_blocks FROM pragma_database_size() "
        "WHERE database_name = 'stored'"
    ).fetchall()
    byte_count = path.stat().st_size
    present_count = (byte_count - HEADER_BYTES) // block_bytes
    if present_count >= block_count:
        return
    # An intact file can be shorter than `total_blocks`: a checkpoint removes trailing free blocks.
    if present_count < used_count or present_count <= _find_last_data_block(connection):
        expected_bytes = HEADER_BYTES + block_count * block_bytes
        raise DatabaseCorruptError(path, f"it has {byte_count:,} of {expected_bytes:,} bytes")


def _find_last_data_block(connection: DuckDBPyConnection) -> int:
    """Return the highest block index of any table, or -1 if no table has a block."""
    tables = connection.execute(
        "SELECT table_name FROM duckdb_tables() WHERE database_name = 'stored'"
    ).fetchall()
    sql = """SELECT coalesce(max(greatest(block_id, list_max(additional_block_ids))), -1)
             FROM pragma_storage_info(?)"""
    indices = (connection.execute(sql, [f'stored."{name}"']).fetchall()[0][0] for (name,) in tables)
    return max(indices, default=-1)


@contextmanager
def _open_connection(
    connect: Callable[[Path], DuckDBPyConnection], path: Path, timeout: float
) -> Iterator[DuckDBPyConnection]:
    """Yield `connect(path)`, which is retried for `timeout` seconds while the file is locked."""
    deadline = time.monotonic() + timeout
    with _connection_lock:
        while True:
            try:
                connection = connect(path)
                break
            except duckdb.Error as error:
                if any(fragment in str(error) for fragment in CORRUPTION_ERROR_FRAGMENTS):
                    raise DatabaseCorruptError(path, str(error).splitlines()[0]) from error
                if not any(fragment in str(error) for fragment in LOCK_ERROR_FRAGMENTS):
                    raise StorageError(f"Cannot open {path}: {error}") from error
                if time.monotonic() >= deadline:
                    raise DatabaseBusyError(path) from error
                time.sleep(LOCK_POLL_SECONDS)
        with connection:
            yield connection


def _connect_read_write(path: Path) -> DuckDBPyConnection:
    return duckdb.connect(path, config=CONNECTION_CONFIG)


def _attach_read_only(path: Path) -> DuckDBPyConnection:
    """Return a connection that reads the tables of `path`, and creates new tables in memory."""
    escaped_path = str(path).replace("'", "''")  # ATTACH accepts no bound parameter
    with ExitStack() as stack:
        connection = stack.enter_context(duckdb.connect(config=CONNECTION_CONFIG))
        connection.execute(f"ATTACH '{escaped_path}' AS stored (READ_ONLY)")
        connection.execute("SET search_path = 'memory.main,stored.main'")
        stack.pop_all()
    return connection
