"""The packages that a new process loads."""

import subprocess
import sys

import pytest

IMPORT_TASKS = """
import importlib, pkgutil, sys
from subloc.flows import tasks
for module in pkgutil.iter_modules(tasks.__path__, "subloc.flows.tasks."):
    importlib.import_module(module.name)
print(*sys.modules)
"""


@pytest.mark.parametrize(
    ("arguments", "package"), [(["--help"], "pandas"), (["predict", "TP53"], "prefect")]
)
def test_fast_command_skips_slow_imports(study_cli, arguments, package):
    command = [sys.executable, "-X", "importtime", *study_cli.base_command[1:], *arguments]
    process = subprocess.run(command, env=study_cli.env, capture_output=True, text=True, check=True)
    imported = set(process.stderr.split())
    assert "typer" in imported
    assert not {package, "numba", "sklearn", "torch", "scipy"} & imported


def test_task_modules_do_not_import_duckdb():
    imported = subprocess.check_output(
        [sys.executable, "-P", "-c", IMPORT_TASKS], text=True
    ).split()
    assert "subloc.flows.tasks.baselines" in imported
    assert "duckdb" not in imported
