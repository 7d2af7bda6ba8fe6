"""Cache invalidation after an edit to a copy of the package."""

import shutil
from importlib.resources import files


def test_code_change_recomputes_only_dependent_tasks(
    prefect_server, study_cli_copy, small_config, tmp_path
):
    package = shutil.copytree(files("subloc"), tmp_path / "code" / "subloc")
    # The scoring task imports knn.py indirectly. No task uses the other two.
    for path in ("core/classifiers/knn.py", "storage/database.py", "flows/execution/progress.py"):
        with (package / path).open("a") as module:
            module.write("\nUNUSED_CONSTANT = 128\n")
    config = small_config.with_name("narrow.toml")
    overrides = "protocols=['strict']\nfeatures=['network']\nclassifiers=['knn']\n"
    config.write_text(overrides + small_config.read_text())
    study_cli_copy.env |= {"PYTHONPATH": str(package.parent), "PREFECT_API_URL": prefect_server}
    lines = study_cli_copy("run", "--flow", "training", "--config", config).stderr.splitlines()
    assert next(line for line in lines if "Score knn" in line).endswith(" s)")
    assert next(line for line in lines if "Embed the network" in line).endswith("(cached)")
