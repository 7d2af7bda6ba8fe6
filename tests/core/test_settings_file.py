import pytest

from subloc.core.datasets.registry import HUMAN
from subloc.core.errors import InputError
from subloc.core.settings_file import read_settings


def test_read_settings_precedence(tmp_path):
    path = tmp_path / "s.toml"
    path.write_text('preset = "quick"\nfolds = 4\nstep = 1\nclassifiers = ["KNN"]\ndataset = "d"')
    settings = read_settings(path, preset="full", seed=None)
    assert settings.study_size == (0, 4, True, 1000)
    assert (settings.step, settings.classifiers) == (1, ("knn",))
    assert settings.dataset == str(tmp_path / "d")


def test_read_settings_resolves_registered_dataset_unless_directory_exists(tmp_path):
    (tmp_path / "s.toml").write_text('dataset = "human"')
    assert read_settings(tmp_path / "s.toml").dataset == str(HUMAN.directory)
    (tmp_path / "human").mkdir()
    assert read_settings(tmp_path / "s.toml").dataset == str(tmp_path / "human")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("flods = 3", "unknown key 'flods'; choose from preset"),
        ("[network]\nwalk = 3", "unknown key 'network.walk'; choose from dimensions"),
        ("classifiers = ['cnn']", "'cnn'.*'tree', 'knn', 'svm' or 'forest'"),
        ("folds = 1", "folds = 1"),
        ("class_cap = 2", "at least the 5 folds"),
        ("folds: 3", "not a UTF-8 TOML file"),
    ],
)
def test_read_settings_rejects_invalid_file(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_settings(tmp_path / "s.toml")
