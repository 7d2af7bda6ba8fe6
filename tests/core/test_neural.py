import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch

from subloc.core import neural
from subloc.core.errors import MissingDependencyError


@pytest.fixture(autouse=True)
def clear_device_cache():
    neural.select_device.cache_clear()
    yield
    neural.select_device.cache_clear()


@pytest.fixture
def gpu_without_kernels(monkeypatch):
    def raise_kernel_error(*arguments, **options):
        raise RuntimeError("CUDA error: no kernel image is available\nmore")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", raise_kernel_error)


def test_auto_selects_cpu_when_cuda_kernel_fails(gpu_without_kernels):
    assert neural.select_device("auto").type == "cpu"


def test_explicit_device_reports_kernel_error(gpu_without_kernels):
    with pytest.raises(
        MissingDependencyError, match=r"device = 'cuda'.*no kernel image is available$"
    ):
        neural.select_device("cuda")


def test_auto_selects_cuda_when_kernel_runs(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(neural, "_probe_device", lambda name: "")
    assert neural.select_device("auto").type == "cuda"


def test_auto_never_selects_mps(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert neural.select_device("auto").type == "cpu"


@pytest.mark.parametrize(("name", "is_shared"), [("mps", False), ("cpu", True)])
def test_only_mps_is_exclusive_to_one_thread(monkeypatch, name, is_shared):
    monkeypatch.setattr(neural, "_probe_device", lambda name: "")
    entered = threading.Event()

    def enter_device():
        with neural.use_device(name):
            entered.set()

    with ThreadPoolExecutor(1) as pool, neural.use_device(name):
        pool.submit(enter_device)
        assert entered.wait(5 if is_shared else 0.3) == is_shared
    assert entered.is_set()


def test_seed_global_generator_is_reproducible_and_restores_state():
    state, draws = torch.get_rng_state(), []
    for seed in (1, 1, 2):
        with neural.seed_global_generator(seed):
            draws.append(torch.rand(4).tolist())
    assert draws[0] == draws[1] != draws[2]
    assert torch.equal(torch.get_rng_state(), state)


def test_dropout_zeroes_its_rate_and_preserves_mean():
    dropout = neural.Dropout(0.25, 10_000, np.random.default_rng(0), torch.device("cpu"))
    first, second = dropout(torch.ones(100, 100)), dropout(torch.ones(100, 100))
    assert (first == 0).float().mean().item() == pytest.approx(0.25, abs=0.02)
    assert first.mean().item() == pytest.approx(1, abs=0.03)
    assert not torch.equal(first, second)
