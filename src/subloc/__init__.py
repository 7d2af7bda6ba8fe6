"""Predict the subcellular location of proteins."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from subloc.api import compute_enrichment, predict
    from subloc.core.errors import InputError, SublocError

__all__ = ["InputError", "SublocError", "compute_enrichment", "predict"]


def __getattr__(name: str) -> Any:
    """Import on first use, so that the command can limit threads before NumPy is loaded."""
    if name not in __all__:
        raise AttributeError(f"module 'subloc' has no attribute {name!r}")
    return getattr(import_module("subloc.core.errors" if "Error" in name else "subloc.api"), name)
