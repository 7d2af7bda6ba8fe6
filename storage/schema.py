"""The version of the database schema, and the migrations that lead to it.

To change the schema, add `migrations/N.sql`, set SCHEMA_VERSION to N and update docs/schema.md.
A script also runs against read-only databases, so it may read existing tables but must write
only to the tables that it creates.
"""

from pathlib import Path

from duckdb import DuckDBPyConnection

from subloc.core.errors import StorageError
from subloc.storage.workspace import Workspace

SCHEMA_VERSION = 3
MIGRATIONS_DIRECTORY = Path(__file__).with_name("migrations")


def read_schema_version(connection: DuckDBPyConnection, workspace: Workspace) -> int:
    """Return the schema version of the database, or 0 if it has no tables.

    Raises:
        StorageError: If the version is greater than SCHEMA_VERSION.
    """
    if not connection.execute("FROM duckdb_tables() WHERE table_name = 'meta'").fetchone():
        return 0
    [(version,)] = connection.execute("SELECT schema_version FROM meta").fetchall()
    if version > SCHEMA_VERSION:
        raise StorageError(
            f"{workspace.home} was written by a newer subloc (schema {version}; this one reads "
            f"{SCHEMA_VERSION}). Upgrade subloc, or set SUBLOC_HOME to another directory."
        )
    return version


def run_migrations(
    connection: DuckDBPyConnection, from_version: int, to_version: int = SCHEMA_VERSION
) -> None:
    """Run the scripts after `from_version`, up to `to_version`, without updating `meta`."""
    for version in range(from_version + 1, to_version + 1):
        connection.execute((MIGRATIONS_DIRECTORY / f"{version}.sql").read_text())


def upgrade_schema(connection: DuckDBPyConnection, from_version: int) -> None:
    """Migrate a writable database to SCHEMA_VERSION, and record that version in `meta`."""
    if from_version < SCHEMA_VERSION:
        run_migrations(connection, from_version)
        connection.execute("UPDATE meta SET schema_version = ?", [SCHEMA_VERSION])


def list_run_tables(connection: DuckDBPyConnection) -> list[str]:
    """Return the names of the tables that have a `run_id` column."""
    sql = "SELECT DISTINCT table_name FROM duckdb_columns() WHERE column_name = 'run_id' ORDER BY 1"
    return [table for (table,) in connection.execute(sql).fetchall()]
