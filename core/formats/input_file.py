"""A user's file in memory: decompressed within a size limit, and decoded as text."""

import gzip
import hashlib
import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Self

from charset_normalizer import from_bytes

from subloc.core.errors import InputError

MAX_FILE_BYTES, PREFIX_BYTES = 1_000_000_000, 200_000
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
WORKBOOK_SIGNATURES, PARQUET_SIGNATURE = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"), b"PAR1"
ARCHIVE_ERRORS = (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error, RuntimeError)


@dataclass(frozen=True)
class InputFile:
    """The contents of a path, a pipe or an upload. Its format is detected from its content."""

    name: str
    content: bytes
    max_bytes: int = MAX_FILE_BYTES
    """Its size limit, from which the limits on a workbook's cells follow."""
    sheet_name: str | None = None
    """The worksheet that the user chose."""

    @classmethod
    def from_path(cls, path: Path, max_bytes: int = MAX_FILE_BYTES) -> Self:
        try:
            with path.open("rb") as stream:
                return cls.from_stream(stream, path.name, max_bytes)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error

    @classmethod
    def from_stream(cls, stream: IO[bytes], name: str, max_bytes: int) -> Self:
        """Read `stream`, and unpack it if `name` ends in `.gz`, or in `.zip` with one file."""
        size_error = InputError(f"{name} is over the limit of {max_bytes // 10**6:,} MB, unpacked.")
        source: IO[bytes] | gzip.GzipFile = stream
        content = io.BytesIO()
        try:
            if name.lower().endswith(".zip"):
                name, source = open_only_member(zipfile.ZipFile(stream), name)
            elif name.lower().endswith(".gz"):
                source = gzip.GzipFile(fileobj=stream)
            if source is not stream:
                # Seeking measures the size without holding the unpacked bytes in memory.
                if source.seek(max_bytes + 1) > max_bytes:
                    raise size_error
                source.seek(0)
            while block := source.read(2**22):
                if content.tell() + content.write(block) > max_bytes:
                    raise size_error
        except ARCHIVE_ERRORS as error:
            raise InputError(f"Cannot read {name}: {error}.") from error
        return cls(name, content.getvalue(), max_bytes)

    @property
    def suffix(self) -> str:
        return Path(self.name.lower().removesuffix(".gz")).suffix

    @property
    def is_workbook(self) -> bool:
        return self.content.startswith(WORKBOOK_SIGNATURES)

    @property
    def is_parquet(self) -> bool:
        # PAR1 is also a gene's name, but text has no zero byte.
        return self.content.startswith(PARQUET_SIGNATURE) and b"\0" in self.content[:4096]

    @property
    def is_text(self) -> bool:
        return not (self.is_workbook or self.is_parquet)

    def get_provenance(self) -> dict[str, str]:
        return {"file": self.name, "sha256": hashlib.sha256(self.content).hexdigest()}

    def get_text_prefix(self) -> str:
        """Return the ASCII characters of the file's start, in any of ENCODINGS."""
        return self.content[:PREFIX_BYTES].replace(b"\0", b"").decode("ascii", errors="ignore")

    def decode_text(self) -> str:
        """Return the text of a UTF-8, UTF-16 or Windows-1252 file, with newlines as line ends."""
        match = from_bytes(self.content, cp_isolation=ENCODINGS, threshold=10).best()
        if match is None or "\0" in (text := str(match)):
            raise InputError(
                f"{self.name} is not text in UTF-8, Windows-1252, or UTF-16 with a BOM."
            )
        return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    return InputFile.from_path(path, max_bytes).decode_text()


def open_only_member(archive: zipfile.ZipFile, archive_name: str) -> tuple[str, IO[bytes]]:
    names = [
        member.filename
        for member in archive.infolist()
        if not (member.is_dir() or PurePosixPath(member.filename).name.startswith("."))
    ]
    if len(names) != 1:
        listed = ", ".join(names[:5]) or "none"
        raise InputError(f"{archive_name} must contain exactly one file; it has {listed}.")
    return PurePosixPath(names[0]).name, archive.open(names[0])
