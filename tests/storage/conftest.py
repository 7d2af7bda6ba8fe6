import pytest

from subloc.core.settings import Settings
from subloc.storage.recorder import Recorder
from subloc.storage.workspace import Workspace


@pytest.fixture
def workspace(tmp_path):
    """A workspace that does not exist yet, with SQL and glob metacharacters in its path."""
    return Workspace(tmp_path / "it's [1]")


@pytest.fixture
def create_recorder(workspace):
    """A factory of recorders for `workspace`, with SQL in their dataset name."""

    def build_recorder(settings=None):
        return Recorder(workspace, "study", "d'; DROP TABLE runs; --", settings or Settings(), "")

    return build_recorder
