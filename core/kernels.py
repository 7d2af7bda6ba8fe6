"""The Numba kernel decorator, and the random-number and math functions that kernels inline."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numba import njit

_SHARED_SOURCE = Path(__file__).read_bytes()


def compile_kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """Return a decorator that compiles on first call, caches to disk and releases the GIL."""

    def compile_on_first_call(function: Function) -> Function:
        # Numba's cache checks only the kernel's own file, so add this file's hash to its name.
        function.__qualname__ += f"_{hashlib.sha256(_SHARED_SOURCE).hexdigest()[:8]}"
        compiled: Any = njit(cache=True, nogil=True, **options)(function)
        return compiled

    return compile_on_first_call


@njit(inline="always")
def derive_key(key: np.uint64, salt: int = 0) -> np.uint64:
    """Return the SplitMix64 successor of `key`. Different salts start independent streams."""
    bits = np.uint64(key) + np.uint64(0x9E3779B97F4A7C15) * np.uint64(salt + 1)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@njit(inline="always")
def draw_integer(key: np.uint64, bound: int) -> np.int64:
    """Return the integer in [0, bound) that `key` determines. `bound` must be under 2**32."""
    return np.int64(((key >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32))


@njit(inline="always")
def draw_uniform(key: np.uint64) -> np.float64:
    """Return the float in [0, 1) that `key` determines."""
    return np.float64(key >> np.uint64(11)) * 2.0**-53


@njit(inline="always", fastmath=True)
def compute_negative_exp(x: np.float32) -> np.float32:
    """Return exp(-x) for x ≥ 0, within 1e-5: a Taylor series for x / 32, squared five times."""
    one = np.float32(1)
    t = min(x, np.float32(30)) * np.float32(-1 / 32)
    y = np.float32(1 / 24) + t * (np.float32(1 / 120) + t * np.float32(1 / 720))
    y = one + t * (one + t * (np.float32(1 / 2) + t * (np.float32(1 / 6) + t * y)))
    for _ in range(5):
        y *= y
    return y
