"""Named tables and arrays ("parts") as Parquet and NumPy files, which cannot contain a pickle."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import IO, Any

import numpy as np
import pandas as pd

SUFFIXES = (".parquet", ".npy", ".npz")


class StoredParts(Mapping[str, Any]):
    """A mapping from file stems to contents, which reads a file on each access."""

    def __init__(self, file_names: Iterable[str], read_file: Callable[[str], Any]) -> None:
        self._file_names = {PurePath(n).stem: n for n in sorted(file_names) if n.endswith(SUFFIXES)}
        self._read_file = read_file

    def __getitem__(self, name: str) -> Any:
        return self._read_file(self._file_names[name])

    def __contains__(self, name: object) -> bool:
        return name in self._file_names

    def __iter__(self) -> Iterator[str]:
        return iter(self._file_names)

    def __len__(self) -> int:
        return len(self._file_names)


def get_part_suffix(part: Any) -> str:
    if isinstance(part, pd.DataFrame):
        return ".parquet"
    return ".npy" if isinstance(part, np.ndarray) else ".npz"


def write_part(stream: IO[bytes], part: Any) -> None:
    if isinstance(part, pd.DataFrame):
        part.to_parquet(stream, index=False, compression="zstd")
    elif isinstance(part, np.ndarray):
        np.save(stream, part, allow_pickle=False)
    else:
        from scipy import sparse

        sparse.save_npz(stream, part)


def read_part(stream: IO[bytes], file_name: str) -> Any:
    if file_name.endswith(".parquet"):
        return pd.read_parquet(stream)
    if file_name.endswith(".npy"):
        return np.load(stream, allow_pickle=False)
    from scipy import sparse

    return sparse.load_npz(stream)
