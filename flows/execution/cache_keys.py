"""Cache keys, computed from a task's code, the library versions and the contents of its inputs."""

import hashlib
import json
from collections.abc import Callable, Mapping
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import pandas as pd
from pydantic import BaseModel

from subloc.flows.execution.code_digests import compute_function_digest
from subloc.flows.execution.dataset_parts import DatasetParts
from subloc.storage.cache import CacheEntry

SCIENTIFIC_PACKAGES = (
    "numpy",
    "scipy",
    "pandas",
    "numba",
    "scikit-learn",
    "imbalanced-learn",
    "gensim",
    "openTSNE",
    "biopython",
    "node2vec",
    "torch",
    "transformers",
)


def compute_cache_key(function: Callable[..., Any], inputs: Mapping[str, Any]) -> str:
    """Return the key, as the function's name, a hyphen and a digest."""
    name = function.__name__
    code_digest = compute_function_digest(function.__module__, name)
    components = [name, code_digest, get_package_versions(SCIENTIFIC_PACKAGES), inputs]
    text = json.dumps(components, default=_serialize_input, sort_keys=True)
    return f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:32]}"


@cache
def get_package_versions(packages: tuple[str, ...]) -> dict[str, str]:
    """Return the version of each of `packages` that is installed."""
    versions = {}
    for package in packages:
        try:
            versions[package] = version(package)
        except PackageNotFoundError:
            continue
    return versions


def _serialize_input(value: object) -> object:
    if isinstance(value, CacheEntry):
        return value.digest
    if isinstance(value, DatasetParts):
        return value.digests
    if isinstance(value, pd.DataFrame):
        return hashlib.sha256(value.to_csv(index=False).encode()).hexdigest()
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    raise TypeError(f"A {type(value).__name__} cannot be part of a cache key.")
