import errno
import os
import subprocess
import sys

import pytest

from subloc.core.errors import InputError
from subloc.core.formats.atomic_write import stage_path
from subloc.storage.runs import prune_cache

WRITER_SCRIPT = """
import pathlib, sys
from subloc.core.formats.atomic_write import stage_path
with stage_path(pathlib.Path(sys.argv[1])) as path:
    path.write_text("content")
    print(flush=True)
    sys.stdin.read()
"""


def test_staging_is_deleted_only_after_writer_is_killed(workspace, create_recorder):
    command = [sys.executable, "-c", WRITER_SCRIPT, workspace.cache / "entry"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        prune_cache(workspace, include_used=True)
        assert len(list(workspace.cache.glob(".partial-*/staged"))) == 1
        process.kill()
    with create_recorder():
        assert not list(workspace.cache.iterdir())


def test_staging_of_same_process_is_kept(tmp_path):
    with stage_path(tmp_path / "a") as first, stage_path(tmp_path / "b") as second:
        first.touch()
        second.touch()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_unowned_staging_is_deleted_by_age(workspace):
    for name in (".partial-old", ".partial-new"):
        (workspace.models / name).mkdir(parents=True)
    os.utime(workspace.models / ".partial-old", (0, 0))
    workspace.delete_abandoned_files()
    assert [path.name for path in workspace.models.iterdir()] == [".partial-new"]


@pytest.mark.parametrize(
    "build_error",
    [
        lambda path: OSError(errno.ENOSPC, "No space left on device", str(path / "part")),
        lambda path: InputError(f"Cannot read {path}/part."),
    ],
)
def test_error_names_destination(tmp_path, build_error):
    with pytest.raises((OSError, InputError)) as raised, stage_path(tmp_path / "new") as path:
        raise build_error(path)
    assert str(tmp_path / "new") in str(raised.value)
    assert ".partial-" not in str(raised.value)
