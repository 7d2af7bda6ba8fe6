import json
import shutil
import zipfile

import pytest

from subloc.core.errors import InputError, StorageError
from subloc.core.features.sequence_vectors import get_vector_file, list_new_sequences
from subloc.core.predictor.pipeline import build_metadata
from subloc.core.settings import Settings
from subloc.storage.models import BUNDLED_MODEL, find_model, get_model_path, read_model


@pytest.fixture
def model_path(tmp_path):
    return shutil.copy(BUNDLED_MODEL, tmp_path / "copy.subloc")


def test_bundled_model_and_vectors_match_current_data_and_settings(bundled_model, human):
    """If this fails, rebuild them: `subloc derive esm`, then `subloc bundle`."""
    assert bundled_model.metadata == build_metadata(human, "", Settings())
    checkpoint = bundled_model.metadata.checkpoint
    assert list_new_sequences(human, checkpoint).empty
    vector_path = get_vector_file(checkpoint).find_path(human)
    assert vector_path.stat().st_size + BUNDLED_MODEL.stat().st_size < 60e6


def test_damaged_member_raises_storage_error_on_first_use(model_path):
    with model_path.open("r+b") as stream, zipfile.ZipFile(model_path) as archive:
        stream.seek(archive.getinfo("probabilities.npy").header_offset + 5000)
        stream.write(b"junk")
    model = read_model(model_path, "copy")
    with pytest.raises(StorageError, match="is damaged"):
        model.get_atlas()


def test_read_model_rejects_truncated_file(model_path):
    model_path.write_bytes(model_path.read_bytes()[:1000])
    with pytest.raises(StorageError, match="is damaged"):
        read_model(model_path, "copy")


def test_read_model_rejects_newer_format(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "newer.subloc", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 2}))
    with pytest.raises(StorageError, match="Upgrade"):
        read_model(path, "newer")


def test_find_model_prefers_default_model_of_workspace(workspace, model_path):
    assert find_model(None, workspace).name == "bundled"
    workspace.models.mkdir(parents=True)
    model_path.rename(get_model_path(workspace, None))
    assert find_model(None, workspace).name == "default"
    assert find_model("bundled", workspace).name == "bundled"


def test_find_model_lists_choices_for_unknown_name(workspace):
    with pytest.raises(InputError, match="no model 'other'; choose from bundled, paper"):
        find_model("other", workspace)


@pytest.mark.parametrize("name", ["../other", "Bundled", "a" * 65])
def test_get_model_path_rejects_invalid_name(workspace, name):
    with pytest.raises(InputError, match="cannot be named"):
        get_model_path(workspace, name)
