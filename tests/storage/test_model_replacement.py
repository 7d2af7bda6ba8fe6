from concurrent.futures import ThreadPoolExecutor

import pytest

from subloc.core.errors import InputError
from subloc.storage import model_replacement
from subloc.storage.model_replacement import save_model
from subloc.storage.models import get_model_path, list_models


@pytest.fixture
def model_path(workspace, monkeypatch):
    """The default model's path. In these tests a model is the text of its file."""
    monkeypatch.setattr(model_replacement, "write_model", lambda path, text: path.write_text(text))
    return get_model_path(workspace, None)


def read_models(workspace):
    paths = list_models(workspace)
    return {name: path.read_text() for name, path in paths.items() if name != "bundled"}


def test_each_distinct_replaced_model_is_kept_once(workspace, model_path):
    backup_names = [save_model(model_path, model) for model in "aabac"]
    assert backup_names == [None, None, "default.v1", "default.v2", "default.v1"]
    assert read_models(workspace) == {"default": "c", "default.v1": "a", "default.v2": "b"}


def test_concurrent_saves_keep_every_model(workspace, model_path):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(save_model, [model_path] * 6, "abcdef"))
    assert sorted(read_models(workspace).values()) == list("abcdef")


def test_read_only_model_is_not_replaced(workspace, model_path):
    save_model(model_path, "a")
    model_path.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        save_model(model_path, "b")
    assert read_models(workspace) == {"default": "a"}
