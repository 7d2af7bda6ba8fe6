import gzip
import zipfile

import pytest

from subloc.core.errors import InputError
from subloc.core.formats.input_file import InputFile, read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", ["Gene\n", "Gène;5 µM\nTP53;37 °C\n", "TP53\n" * 50_000 + "é\n"], ids=len
)
def test_decode_text_restores_the_text(encoding, text):
    assert InputFile("a.txt", text.replace("\n", "\r\n").encode(encoding)).decode_text() == text


def test_gzip_is_limited_by_its_unpacked_size(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"A" * 3_000_000))
    with pytest.raises(InputError, match="over the limit of 2 MB"):
        read_text(tmp_path / "a.gz", max_bytes=2_000_000)


def test_truncated_gzip_is_rejected(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"A" * 3_000_000)[:-20])
    with pytest.raises(InputError, match="Cannot read"):
        read_text(tmp_path / "a.gz")


def test_zip_with_two_files_is_rejected(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("up.txt", "TP53")
        archive.writestr("down.txt", "CAT")
    with pytest.raises(InputError, match=r"it has up\.txt, down\.txt"):
        read_text(tmp_path / "a.zip")
