import stat

import pytest

from subloc.core.errors import InputError
from subloc.core.formats.atomic_write import create_directory_atomically, replace_file_atomically


@pytest.fixture
def existing_file(tmp_path):
    path = tmp_path / "table.tsv"
    path.write_bytes(b"old")
    return path


def replace_contents(path):
    with replace_file_atomically(path) as stream:
        stream.write(b"new")


def test_file_is_replaced_only_on_exit(existing_file):
    with replace_file_atomically(existing_file) as stream:
        stream.write(b"new")
        stream.flush()
        assert existing_file.read_bytes() == b"old"
    assert existing_file.read_bytes() == b"new"
    assert list(existing_file.parent.iterdir()) == [existing_file]


def test_interrupt_keeps_old_file_and_removes_staging_directory(existing_file):
    with pytest.raises(KeyboardInterrupt), replace_file_atomically(existing_file) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert existing_file.read_bytes() == b"old"
    assert list(existing_file.parent.iterdir()) == [existing_file]


def test_replaced_file_keeps_permissions(existing_file):
    existing_file.chmod(0o640)
    replace_contents(existing_file)
    assert stat.S_IMODE(existing_file.stat().st_mode) == 0o640


def test_new_file_has_default_permissions(existing_file, tmp_path):
    replace_contents(path := tmp_path / "subdirectory" / "new.tsv")
    assert path.stat().st_mode == existing_file.stat().st_mode


@pytest.mark.parametrize("target_name", ["table.tsv", "missing.tsv"])
def test_symlink_is_kept_and_its_target_is_written(existing_file, tmp_path, target_name):
    (link := tmp_path / "link.tsv").symlink_to(target_name)
    replace_contents(link)
    assert link.is_symlink()
    assert (tmp_path / target_name).read_bytes() == b"new"


@pytest.mark.parametrize("name", ["table.tsv", "link.tsv"])
def test_read_only_file_is_not_replaced(existing_file, tmp_path, name):
    (tmp_path / "link.tsv").symlink_to(existing_file)
    existing_file.chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        replace_contents(tmp_path / name)
    assert existing_file.read_bytes() == b"old"


def test_directory_appears_only_on_exit(tmp_path):
    with create_directory_atomically(tmp_path / "output") as staged_directory:
        (staged_directory / "file").touch()
        assert not (tmp_path / "output").exists()
    assert sorted(tmp_path.rglob("*")) == [tmp_path / "output", tmp_path / "output" / "file"]


def test_directory_is_created_through_symlink_to_empty_directory(tmp_path):
    (tmp_path / "target").mkdir()
    (link := tmp_path / "link").symlink_to("target")
    with create_directory_atomically(link) as staged_directory:
        (staged_directory / "file").touch()
    assert link.is_symlink()
    assert (tmp_path / "target" / "file").exists()


def test_non_empty_directory_is_not_replaced(existing_file, tmp_path):
    with pytest.raises(InputError, match="already exists"), create_directory_atomically(tmp_path):
        pass
    assert existing_file.exists()
