"""Build a gensim wheel from the published sdist, and print the path of the cached wheel.

gensim 4.4.0 has no wheel for Python 3.14 or later, and the C files in its sdist do not compile
there. This script deletes them, so that Cython generates them again. The sdist lacks fastss.pyx,
so the Levenshtein index, which word2vec does not use, is removed.
"""

import hashlib
import os
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
from pathlib import Path

VERSION = "4.4.0"
SDIST_SHA256 = "a3f5b626da5518e79a479140361c663089fe7998df8ba52d56e1ded71ac5bdf5"
REMOVED_LINES = {"setup.py": "fastss", "gensim/similarities/__init__.py": ".levenshtein"}


def get_cache_directory() -> Path:
    """Return a directory that is specific to this script's contents and to the Python ABI."""
    root = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    digest = hashlib.sha256(Path(__file__).read_bytes()).hexdigest()[:12]
    return root / "subloc" / f"gensim-{digest}-{sysconfig.get_config_var('SOABI')}"


def run_pip(*arguments: str | Path) -> None:
    command = [sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps"]
    subprocess.run(command, stdout=sys.stderr, check=True)


def download_source(directory: Path) -> Path:
    """Download and extract the sdist. pip verifies its digest before it runs any of its code."""
    requirements = directory / "requirements.txt"
    requirements.write_text(f"gensim=={VERSION} --hash=sha256:{SDIST_SHA256}\n")
    run_pip("download", "--no-binary", "gensim", "-r", requirements, "--dest", directory)
    with tarfile.open(directory / f"gensim-{VERSION}.tar.gz") as archive:
        archive.extractall(directory, filter="data")
    return directory / f"gensim-{VERSION}"


def patch_source(source_directory: Path) -> None:
    for pattern in ("gensim/**/*.c", "gensim/**/*.cpp"):
        for generated_file in source_directory.glob(pattern):
            generated_file.unlink()
    for name, marker in REMOVED_LINES.items():
        lines = (source_directory / name).read_bytes().splitlines(keepends=True)
        kept_lines = (line for line in lines if marker.encode() not in line)
        (source_directory / name).write_bytes(b"".join(kept_lines))


def build_wheel(cache_directory: Path) -> None:
    cache_directory.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_directory) as build_directory:
        source_directory = download_source(Path(build_directory))
        patch_source(source_directory)
        run_pip("wheel", source_directory, "--wheel-dir", build_directory)
        [wheel] = Path(build_directory).glob("*.whl")
        wheel.replace(cache_directory / wheel.name)


if __name__ == "__main__":
    directory = get_cache_directory()
    if not any(directory.glob("*.whl")):
        print(f"Building gensim {VERSION}. This needs a C++ compiler.", file=sys.stderr)
        build_wheel(directory)
    print(next(directory.glob("*.whl")))
