"""The differences between a local dashboard and a publicly hosted one."""

import os
from typing import NamedTuple


class RequestLimits(NamedTuple):
    """The maximum size of one prediction request."""

    file_bytes: int
    queries: int
    new_sequences: int


def is_local() -> bool:
    """Return whether subloc serves this on loopback, where pages may write files and run jobs."""
    return os.environ.get("SUBLOC_LOCAL") == "1"


def get_request_limits() -> RequestLimits:
    return (
        RequestLimits(200_000_000, 200_000, 2000)
        if is_local()
        else RequestLimits(5_000_000, 25_000, 50)
    )
