from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest

from subloc.core.errors import DownloadError, InputError
from subloc.core.features.language_model import (
    LANGUAGE_MODELS,
    migrate_recipe,
    resolve_language_model,
    restore_language_model,
)

REPOSITORY, OTHER_REVISION = "facebook/esm2_t6_8M_UR50D", "0" * 40
MODEL = LANGUAGE_MODELS[REPOSITORY]


@pytest.mark.parametrize("repository", LANGUAGE_MODELS)
def test_recipe_contains_pinned_revision(repository):
    model = resolve_language_model(repository)
    assert len(model.revision) == 40
    assert model.recipe[0] == f"{repository}@{model.revision}"


def test_recipe_differs_for_other_revision_or_window():
    other_revision = resolve_language_model(f"{REPOSITORY}@{OTHER_REVISION}")
    assert len({MODEL.recipe, other_revision.recipe, replace(MODEL, tail_length=1).recipe}) == 3


def test_restore_uses_stored_revision():
    stored_recipe = replace(MODEL, revision=OTHER_REVISION).recipe
    assert restore_language_model(REPOSITORY, stored_recipe).revision == OTHER_REVISION


def test_recipe_without_revision_means_registered_revision():
    stored_recipe = (REPOSITORY, *MODEL.recipe[1:])
    assert migrate_recipe(stored_recipe) == MODEL.recipe
    assert restore_language_model(REPOSITORY, stored_recipe) == MODEL


def test_restore_rejects_directory_with_changed_weights(tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"first")
    stored_recipe = resolve_language_model(str(tmp_path)).recipe
    assert restore_language_model(str(tmp_path), stored_recipe).repository == str(tmp_path)
    (tmp_path / "model.safetensors").write_bytes(b"second")
    with pytest.raises(InputError, match="has changed"):
        restore_language_model(str(tmp_path), stored_recipe)


def test_failed_download_raises_download_error(monkeypatch):
    def raise_connection_error(*arguments, **options):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub, "snapshot_download", raise_connection_error)
    with pytest.raises(DownloadError, match=f"{REPOSITORY}.*ConnectionError"):
        replace(MODEL, revision=OTHER_REVISION).download_files()


def test_vector_does_not_depend_on_batch():
    sequence = "MKWVTFISLLFLFSSAYS"
    batch = MODEL.embed_sequences([sequence * 3, sequence], "cpu")
    np.testing.assert_allclose(batch[1], MODEL.embed_sequences([sequence], "cpu")[0], atol=1e-3)
