"""The entry point of a hosted, read-only subloc dashboard."""

import ctypes
import os
import sys
from pathlib import Path

os.environ["SUBLOC_HOME"] = str(Path(__file__).resolve().with_name("workspace"))
os.environ.pop("SUBLOC_LOCAL", None)
# Hosts report more cores than they allocate, and each thread uses memory.
for library in ("OMP", "OPENBLAS", "MKL", "RAYON"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
if sys.platform == "linux":
    # Each rerun uses a new thread, and glibc would retain freed memory in an arena for each.
    ARENA_MAX, MMAP_THRESHOLD = -8, -3
    ctypes.CDLL(None).mallopt(ARENA_MAX, 1)
    ctypes.CDLL(None).mallopt(MMAP_THRESHOLD, 2**17)

from subloc.dashboard.app import main  # noqa: E402

main()
if sys.platform == "linux":
    ctypes.CDLL(None).malloc_trim(0)
