"""A limit on the threads of BLAS and OpenMP, whose rounding can depend on their number."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_blas_limit = ExitStack()
_active_count = 0


@contextmanager
def limit_native_threads() -> Iterator[None]:
    """Run a block, or a decorated function, with one BLAS thread and one OpenMP thread.

    BLAS's limit applies to the process, so it is restored when the last concurrent block exits.
    """
    global _active_count
    controller = ThreadpoolController()
    with _lock:
        if not _active_count:
            _blas_limit.enter_context(controller.select(user_api="blas").limit(limits=1))
        _active_count += 1
    try:
        with controller.select(user_api="openmp").limit(limits=1):
            yield
    finally:
        with _lock:
            _active_count -= 1
            if not _active_count:
                _blas_limit.close()
