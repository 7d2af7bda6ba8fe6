"""Shared fixtures: a subset of the human dataset, a Prefect server, and a finished study."""

import os
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest
from hypothesis import settings

from subloc.core.alignment.blast import BLAST_FILE

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SMALL_SETTINGS = """
folds = 3
deeploc_residues = 20
[functional]
dimensions = 16
[network]
dimensions = 16
[selection]
boruta_rounds = 15
[training]
forest_trees = 30
[baselines]
deeploc_epochs = 1
[predictor]
folds = 3
width = 32
epochs = 3
"""


@pytest.fixture(scope="session")
def human():
    from subloc.core.datasets.dataset import Dataset

    return Dataset()


@pytest.fixture(scope="session")
def bundled_model():
    from subloc.storage.models import BUNDLED, BUNDLED_MODEL, read_model

    return read_model(BUNDLED_MODEL, BUNDLED)


@pytest.fixture(scope="session")
def similarity_hits(human):
    from subloc.core.alignment.mmseqs import compute_similarity

    return compute_similarity(human, threads=1)


@pytest.fixture(scope="session")
def subset_directory(human, similarity_hits, tmp_path_factory):
    """A dataset directory with about 700 proteins of five classes, and four that tests query."""
    from subloc.core.alignment.mmseqs import SIMILARITY_FILE
    from subloc.core.datasets.dataset import Dataset

    directory = tmp_path_factory.mktemp("datasets") / "cut"
    directory.mkdir()
    labels = human.locations.drop_duplicates(["accession", "class"])
    single_labels = labels.drop_duplicates("accession", keep=False).set_index("accession")["class"]
    class_sizes = {
        "Nucleus": 220,
        "Mitochondrion": 180,
        "Extracellular space or cell surface": 150,
        "Endoplasmic reticulum": 90,
        "Peroxisome": 40,
    }
    accessions = {"P04637", "P04040", "Q15388", "P02768"}
    for name, size in class_sizes.items():
        accessions |= set(single_labels[single_labels == name].sample(size, random_state=0).index)
    records = human.proteins.loc[sorted(accessions)].itertuples()
    (directory / "proteins.fasta").write_text(
        "".join(
            f">sp|{p.Index}|{p.entry} {p.name} OS=Homo sapiens GN={p.symbol}\n{p.sequence}\n"
            for p in records
        )
    )
    terms = human.terms[human.terms["accession"].isin(accessions)]
    tables = {
        "locations": human.locations[["accession", "location"]],
        "aliases": human.aliases,
        "go": terms[terms["aspect"] != "KEGG"].rename(columns={"term": "go_id"}),
        "kegg": terms[terms["aspect"] == "KEGG"].rename(columns={"term": "pathway"}),
        "go_terms": human.ontology[human.ontology.index.isin(terms["term"])].reset_index(),
        "network_all": human.edges(),
    }
    for name, table in tables.items():
        proteins = table.filter(["accession", "protein1", "protein2"])
        table[proteins.isin(accessions).all(axis=1)].to_csv(
            directory / f"{name}.tsv", sep="\t", index=False
        )
    SIMILARITY_FILE.write_table(
        Dataset(directory),
        similarity_hits[similarity_hits[["query", "target"]].isin(accessions).all(axis=1)],
    )
    BLAST_FILE.write_table(Dataset(directory), _select_blast_hits(human, accessions))
    return directory


def _select_blast_hits(human, accessions):
    """Return the bundled hits among `accessions`, with every accession marked as searched."""
    hits = pd.read_parquet(BLAST_FILE.find_path(human))
    self_hits = pd.DataFrame(
        {"query": sorted(accessions), "target": sorted(accessions), "bits": 0.0}
    )
    return pd.concat([self_hits, hits[hits[["query", "target"]].isin(accessions).all(axis=1)]])


@pytest.fixture
def subset_copy(subset_directory, tmp_path):
    return Path(shutil.copytree(subset_directory, tmp_path / "own"))


@pytest.fixture(scope="session")
def small_config(subset_directory):
    path = subset_directory.parent / "small.toml"
    path.write_text(f'dataset = "cut"\n{SMALL_SETTINGS}')
    return path


class CliRunner:
    """Runs `subloc` in a subprocess, in the workspace `home` and without Prefect settings."""

    def __init__(self, home):
        self.home = home
        self.base_command = [sys.executable, "-P", "-m", "subloc.flows.cli.main"]
        self.env = {name: value for name, value in os.environ.items() if "PREFECT" not in name}
        self.env["SUBLOC_HOME"] = str(home)

    def __call__(self, *arguments, stdin=""):
        command = [*self.base_command, *map(str, arguments)]
        return subprocess.run(command, env=self.env, input=stdin, capture_output=True, text=True)

    def start(self, *arguments, **options):
        """Start the command with SIGHUP's default action, even if pytest runs under nohup."""
        previous_handler = signal.signal(signal.SIGHUP, signal.SIG_DFL)
        try:
            command = [*self.base_command, *map(str, arguments)]
            return subprocess.Popen(command, env=self.env, **options)
        finally:
            signal.signal(signal.SIGHUP, previous_handler)


@pytest.fixture
def empty_cli(tmp_path):
    return CliRunner(tmp_path / "home")


@pytest.fixture(scope="session")
def study_cli(small_config, tmp_path_factory):
    """A CliRunner whose workspace has one finished study of the subset."""
    cli = CliRunner(tmp_path_factory.mktemp("work space [1]"))
    cli.first_run = cli("run", "--config", small_config)
    assert cli.first_run.returncode == 0, cli.first_run.stderr
    return cli


@pytest.fixture
def study_cli_copy(study_cli, empty_cli):
    shutil.copytree(study_cli.home, empty_cli.home)
    return empty_cli


@pytest.fixture(scope="session")
def prefect_server(tmp_path_factory):
    """The API URL of a Prefect server, which flows in the test process use too."""
    from subloc.flows.servers.services import provide_prefect_api
    from subloc.storage.workspace import Workspace

    workspace = Workspace(tmp_path_factory.mktemp("prefect"))
    with patch.dict(os.environ), provide_prefect_api(workspace) as wait_for_server:
        from prefect.settings import PREFECT_API_URL, temporary_settings

        from subloc.flows.execution.progress import flush_prefect_queues

        wait_for_server()
        with temporary_settings({PREFECT_API_URL: os.environ["PREFECT_API_URL"]}):
            yield os.environ["PREFECT_API_URL"]
            flush_prefect_queues()


class FlowRunner:
    """Runs flows in the test process. `run_id` and `reader` are those of the latest run."""

    def __init__(self, base_settings):
        self.base_settings = base_settings

    def __call__(self, flow_name="study", parameters=None, **overrides):
        """Return the function name of each task that was computed, and not read from the cache."""
        from subloc.core.settings import Settings
        from subloc.flows import study
        from subloc.storage import database
        from subloc.storage.run_reader import RunReader
        from subloc.storage.workspace import Workspace

        settings = Settings(**self.base_settings | overrides)
        self.run_id = getattr(study, flow_name)(settings, **parameters or {})
        workspace = Workspace.from_environment()
        self.reader = RunReader(workspace, self.run_id)
        with database.open_reader(workspace) as connection:
            sql = "SELECT cache_key FROM tasks WHERE run_id = ? AND NOT cached"
            keys = connection.execute(sql, [self.run_id]).fetchall()
        return [key.split("-")[0] for (key,) in keys]


@pytest.fixture
def run_flow(prefect_server, study_cli_copy, small_config, subset_copy, monkeypatch):
    """A FlowRunner in a copy of the workspace of `study_cli`, on a copy of its dataset."""
    monkeypatch.setenv("SUBLOC_HOME", str(study_cli_copy.home))
    return FlowRunner(tomllib.loads(small_config.read_text()) | {"dataset": str(subset_copy)})


@pytest.fixture(scope="session")
def identifiers(human):
    from subloc.core.datasets.identifiers import IdentifierIndex

    return IdentifierIndex.from_proteins(human.proteins.reset_index(), human.aliases)


@pytest.fixture
def page():
    """A page in Chromium."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    browser_arguments = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=browser_arguments
        ).new_page()
