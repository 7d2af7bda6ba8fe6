"""Support for the PyTorch models: device selection, thread-safe seeding and dropout."""

import threading
import warnings
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from functools import cache

import numpy as np
import torch

from subloc.core.errors import MissingDependencyError

_generator_lock = threading.Lock()
_mps_lock = threading.RLock()


@cache
def select_device(name: str) -> torch.device:
    """Return the device for the `device` setting: for `auto`, CUDA if a kernel runs, else the CPU.

    Raises:
        MissingDependencyError: If a device other than `auto` cannot run a kernel.
    """
    if name == "auto":
        with warnings.catch_warnings(action="ignore"):  # PyTorch warns about an unsupported GPU
            is_usable = torch.cuda.is_available() and not _probe_device("cuda")
        return torch.device("cuda" if is_usable else "cpu")
    if error := _probe_device(name):
        raise MissingDependencyError(f"device = {name!r} cannot run a PyTorch kernel: {error}")
    return torch.device(name)


@contextmanager
def use_device(name: str) -> Iterator[torch.device]:
    """Yield the selected device. One thread at a time gets MPS, since concurrent calls abort."""
    with _mps_lock if name == "mps" else nullcontext():
        yield select_device(name)


def _probe_device(name: str) -> str:
    """Run a kernel on the device, and return the first line of the error, or an empty string.

    `torch.cuda.is_available` is also true for a GPU for which the build has no kernels.
    """
    try:
        matrix = torch.ones(2, 2, device=name)
        (matrix @ matrix).sum().item()
    except (RuntimeError, AssertionError) as error:
        return str(error).partition("\n")[0] or type(error).__name__
    return ""


def limit_torch_threads() -> None:
    """Limit PyTorch to one thread, since the task runner distributes the cores."""
    torch.set_num_threads(1)


@contextmanager
def create_torch_pool(worker_count: int) -> Iterator[ThreadPoolExecutor]:
    """Yield a pool whose workers have one PyTorch thread each, and then restore the setting."""
    previous_count = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(worker_count, initializer=limit_torch_threads) as pool:
            yield pool
    finally:
        torch.set_num_threads(previous_count)


@contextmanager
def seed_global_generator(seed: int) -> Iterator[None]:
    """Seed and lock PyTorch's global generator, from which layers draw their initial weights."""
    with _generator_lock, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


class Dropout:
    """Dropout from random slices of one long mask, which is faster than drawing each mask.

    It accepts tensors of up to `max_size` elements, and uses no global random state.
    """

    def __init__(
        self, rate: float, max_size: int, random: np.random.Generator, device: torch.device
    ) -> None:
        mask = (random.random(4 * max_size) >= rate) / (1 - rate)
        self._mask, self._random = torch.tensor(mask, dtype=torch.float32, device=device), random

    def __call__(self, values: torch.Tensor) -> torch.Tensor:
        start = self._random.integers(len(self._mask) - values.numel())
        return values * self._mask[start : start + values.numel()].view(values.shape)
