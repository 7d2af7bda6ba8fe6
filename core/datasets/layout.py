"""The layout of a dataset directory: the file name of each part, and the manifest."""

import re
import tomllib
from pathlib import Path

from subloc.core.errors import InputError
from subloc.core.formats.input_file import read_text

DATASET_FORMAT = 1
MANIFEST_NAME = "dataset.toml"
EVIDENCE_SEPARATOR = ";"
"""Separates the codes in a cell of the `evidence` column of locations.tsv."""

REQUIRED_FILE_NAMES = {"proteins": "proteins.fasta", "locations": "locations.tsv"}
PART_FILE_NAME = re.compile(
    r"(proteins)\.(?:fasta|faa|fa)(?:\.gz)?"
    r"|(locations|location_classes|go|go_terms|go_parents|kegg|aliases|network(?:[_ -].+?)?)"
    r"\.(?:tsv|csv|txt)(?:\.gz)?"
    r"|(features)\.parquet"
)
AUXILIARY_FILE_NAME = re.compile(
    r"(location_terms|more_aliases|kegg_names|import_report|sources|readme|licen[cs]e)\..*|\..*"
)
DATA_FILE_SUFFIX = re.compile(r"\.(tsv|csv|txt|tab|xlsx?|gaf|obo|fasta|faa|fa)(\.gz)?$")


def read_manifest(directory: Path) -> dict[str, object]:
    """Return the contents of the directory's dataset.toml, or an empty dict if it has none."""
    path = directory / MANIFEST_NAME
    try:
        manifest = tomllib.loads(read_text(path)) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    if manifest.get("format", DATASET_FORMAT) != DATASET_FORMAT:
        raise InputError(
            f"{directory} has format {manifest['format']!r}, and this version reads format "
            f"{DATASET_FORMAT}. Upgrade subloc."
        )
    return manifest


def find_part_files(directory: Path) -> dict[str, Path]:
    """Return the path of each part in the directory, derived files included, by part name."""
    paths: dict[str, Path] = {}
    for path in sorted(directory.iterdir()):
        if match := PART_FILE_NAME.fullmatch(path.name.lower()):
            first_path = paths.setdefault(match[1] or match[2] or match[3], path)
            if first_path != path:
                raise InputError(
                    f"{directory} has both {first_path.name} and {path.name}. Remove one."
                )
    for part, file_name in REQUIRED_FILE_NAMES.items():
        if part not in paths:
            raise InputError(f"{directory} is not a dataset: it has no {file_name}.")
    return paths | {path.stem: path for path in sorted(directory.glob("derived/*.parquet"))}


def find_unrecognized_files(directory: Path) -> list[str]:
    """Return the names of the data files that the dataset format does not define."""
    return [
        path.name
        for path in sorted(directory.iterdir())
        if DATA_FILE_SUFFIX.search(name := path.name.lower())
        and not (PART_FILE_NAME.fullmatch(name) or AUXILIARY_FILE_NAME.fullmatch(name))
    ]
