import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import grimp
import pytest
from packaging.utils import canonicalize_name

from subloc.flows.servers import demo
from subloc.flows.servers.demo import format_requirements, format_streamlit_config


def find_dashboard_imports():
    """Return the third-party modules that the dashboard can import, lazy imports included."""
    graph = grimp.build_graph(
        "subloc", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )
    # Importing a module runs its parent packages, and the graph has no edges for that.
    for module in graph.find_descendants("subloc"):
        graph.add_import(importer=module, imported=module.rpartition(".")[0])
    modules = graph.find_upstream_modules("subloc.dashboard", as_package=True)
    return {module.partition(".")[0] for module in modules} - {"subloc", *sys.stdlib_module_names}


def test_requirements_cover_dashboard_imports():
    pinned = set(re.findall(r"^(\S+)==", format_requirements(), re.MULTILINE))
    modules, distributions = find_dashboard_imports(), packages_distributions()
    assert {"streamlit", "torch", "lazy_loader"} <= modules
    unpinned = {
        module
        for module in modules
        if pinned.isdisjoint(map(canonicalize_name, distributions[module]))
    }
    assert not unpinned, "Add their distributions to DASHBOARD_PACKAGES."


def test_requirements_have_cpu_torch_and_no_prefect():
    requirements = format_requirements()
    assert re.search(r"^torch==\S+\+cpu$", requirements, re.MULTILINE)
    assert not re.search("prefect|nvidia", requirements)


def test_streamlit_config_nests_dotted_options():
    config = tomllib.loads(format_streamlit_config())
    assert config["server"]["headless"] is True
    assert config["client"] == {"toolbarMode": "viewer", "showErrorDetails": "none"}
    assert config["theme"]["dark"] == {"primaryColor": "#3D7DB0"}


@pytest.mark.parametrize("environment", [{}, {"SPACE_ID": "name/subloc"}])
def test_container_sets_frame_cookie_options_only_in_space(tmp_path, environment):
    demo._write_deployment_files(tmp_path, "checkpoint")
    command = json.loads((tmp_path / "Dockerfile").read_text().rpartition("\nCMD ")[2])
    script = command[-1].replace("exec streamlit", "echo")
    output = subprocess.check_output(["/bin/sh", "-c", script], env=environment, text=True)
    options = "--server.xsrfCookieSameSite=none --server.xsrfCookiePartitioned=true"
    assert (options in output) == bool(environment)


def test_copied_package_reads_human_aliases(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "write_model", lambda path, model: None)
    demo._copy_package(tmp_path / "subloc", None)
    script = "from subloc.core.datasets import organisms as o; o.read_human_aliases(); print(o)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert str(tmp_path) in output
