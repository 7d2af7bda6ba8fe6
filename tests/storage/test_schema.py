import re
from pathlib import Path

import duckdb
import pytest

from subloc.core.errors import StorageError
from subloc.storage import database
from subloc.storage.schema import SCHEMA_VERSION, run_migrations


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_newer_schema_is_rejected_without_writes(workspace, create_recorder):
    with create_recorder():
        pass
    with duckdb.connect(workspace.database) as connection:
        connection.execute("UPDATE meta SET schema_version = 99")
    files_before = read_files(workspace.home)
    with pytest.raises(StorageError, match="newer subloc"), create_recorder():
        pass
    assert read_files(workspace.home) == files_before


def test_migration_3_keeps_last_task_of_each_embedding():
    tasks = [
        ("a", "Read the imported features", "first"),
        ("a", "Read the imported features", "second"),
        ("a", "Embed the terms that name no place", "audit"),
        ("b", "Read the imported features", "first"),
    ]
    with duckdb.connect() as connection:
        run_migrations(connection, 0, 2)
        connection.executemany(
            "INSERT INTO tasks (run_id, task, cache_key) VALUES (?, ?, ?)", tasks
        )
        run_migrations(connection, 2, 3)
        rows = connection.execute("FROM embeddings ORDER BY ALL").fetchall()
    assert rows == [("a", "imported", "second"), ("b", "imported", "first")]


def test_docs_list_every_table_and_column(workspace):
    text = (Path(__file__).parents[2] / "docs" / "schema.md").read_text()
    assert f"## Schema version {SCHEMA_VERSION}\n" in text
    with database.open_reader(workspace) as connection:
        tables = connection.execute("SELECT name, column_names FROM (SHOW ALL TABLES)").fetchall()
    assert tables
    for table, columns in tables:
        row = re.search(rf"^\| `{table}` \|.*", text, re.MULTILINE)[0]
        assert set(columns) - {"run_id"} <= set(re.findall(r"`(\w+)`", row))
