"""Protein language models (ESM-2, Lin et al. 2023): their registry, download and pooled vectors."""

import hashlib
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from subloc.core.arrays import Array
from subloc.core.errors import DownloadError, InputError
from subloc.core.formats.sequences import truncate_middle

CPU_BATCH_RESIDUES, GPU_BATCH_RESIDUES = 500, 16_000
"""Small batches stay in a CPU's cache."""
REQUIRED_FILES = ("config.json", "vocab.txt", "model.safetensors")
_load_lock = threading.Lock()  # transformers changes global state while it loads a model


class Pool(NamedTuple):
    """One reduction of a layer's hidden states to a vector."""

    name: str
    layers_from_top: int
    region: str
    """The part of the sequence to which explanations attribute the vector."""
    reduce: Callable[[Any], Any]
    """Takes a tensor of tokens by units, with the start and end tokens."""


DEFAULT_POOLS = (
    Pool("mean", 0, "whole chain", lambda states: states[1:-1].mean(dim=0)),
    Pool("inner mean", 2, "whole chain", lambda states: states[1:-1].mean(dim=0)),
    Pool("maximum", 1, "strongest sites", lambda states: states[1:-1].amax(dim=0)),
    Pool("start token", 0, "whole chain", lambda states: states[0]),
    Pool("end token", 0, "whole chain", lambda states: states[-1]),
    Pool("first 30", 2, "first 30 residues", lambda states: states[1:-1][:30].mean(dim=0)),
    Pool("last 4", 0, "last 4 residues", lambda states: states[1:-1][-4:].mean(dim=0)),
)


@dataclass(frozen=True)
class LanguageModel:
    repository: str
    """A Hugging Face repository, or a local directory."""
    revision: str
    """A commit of the repository. Empty for a directory."""
    head_length: int = 310
    tail_length: int = 200
    """The model reads the first `head_length` and the last `tail_length` residues."""
    pools: tuple[Pool, ...] = DEFAULT_POOLS
    """The first must be the mean over the chain, which the homology search uses."""

    @property
    def checkpoint(self) -> str:
        """The value of `predictor.checkpoint` that selects exactly these weights."""
        return f"{self.repository}@{self.revision}" if self.revision else self.repository

    @property
    def recipe(self) -> tuple[str, ...]:
        """Everything that determines the vectors, apart from the sequences. It is stored."""
        weight_files = [] if self.revision else sorted(Path(self.repository).glob("*.safetensors"))
        digests = [hashlib.sha256(path.read_bytes()).hexdigest() for path in weight_files]
        pools = (f"{pool.name} {pool.layers_from_top}" for pool in self.pools)
        return (
            *(digests or [self.checkpoint]),
            str(self.head_length),
            str(self.tail_length),
            *pools,
        )

    def download_files(self) -> Path:
        """Return the directory of the checkpoint, and download it if it is not cached."""
        return _download(self.repository, self.revision) if self.revision else Path(self.repository)

    def embed_sequences(self, sequences: Sequence[str], device: str = "auto") -> Array:
        """Return a float32 row for each sequence: the pools' vectors, concatenated."""
        from subloc.core.neural import use_device

        windows = [
            re.sub(r"[J*]", "X", truncate_middle(sequence, self.head_length, self.tail_length))
            for sequence in sequences
        ]
        with use_device(device) as torch_device:
            with _load_lock:
                tokenizer, network = _load_network(self.download_files(), torch_device)
            return _pool_windows(windows, self.pools, tokenizer, network)


LANGUAGE_MODELS = {
    model.repository: model
    for model in (
        LanguageModel("facebook/esm2_t6_8M_UR50D", "c731040fcd8d73dceaa04b0a8e6329b345b0f5df"),
        LanguageModel("facebook/esm2_t12_35M_UR50D", "6fbf070e65b0b7291e7bbcd451118c216cff79d8"),
        LanguageModel("facebook/esm2_t30_150M_UR50D", "a695f6045e2e32885fa60af20c13cb35398ce30c"),
        LanguageModel("facebook/esm2_t33_650M_UR50D", "08e4846e537177426273712802403f7ba8261b6c"),
    )
}


def resolve_language_model(checkpoint: str) -> LanguageModel:
    """Return the model for a directory, `NAME` or `NAME@REVISION`, pinned to a commit."""
    if Path(checkpoint).is_absolute() or Path(checkpoint).is_dir():
        return LanguageModel(checkpoint, "")
    repository, _, revision = checkpoint.partition("@")
    model = LANGUAGE_MODELS.get(repository, LanguageModel(repository, "main"))
    revision = revision or model.revision
    if not re.fullmatch(r"[0-9a-f]{40}", revision):
        revision = _download(repository, revision).name  # a snapshot is named by its commit
    return replace(model, revision=revision)


def restore_language_model(checkpoint: str, stored_recipe: Sequence[str]) -> LanguageModel:
    """Return the model that computed stored vectors, at the revision in their recipe.

    Raises:
        InputError: If the directory's weights, or the registered windows or pools, have changed.
    """
    identity, *options = stored_recipe
    model = resolve_language_model(identity if "@" in identity else checkpoint)
    if model.recipe != (model.checkpoint if identity == checkpoint else identity, *options):
        raise InputError(f"{checkpoint} has changed since this model was trained. Train it again.")
    return model


def migrate_recipe(stored_recipe: Sequence[str]) -> tuple[str, ...]:
    """Add the revision to a stored recipe that has only the name of a registered repository."""
    identity, *options = stored_recipe
    registered = LANGUAGE_MODELS.get(identity)
    return (registered.checkpoint if registered else identity, *options)


def _download(repository: str, revision: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(repository, n, revision=revision) for n in REQUIRED_FILES]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        patterns = ["*.json", "*.txt", "*.safetensors"]
        return Path(snapshot_download(repository, revision=revision, allow_patterns=patterns))
    except Exception as error:  # the hub's client passes on its HTTP library's errors
        raise DownloadError(
            f"New sequences need {repository}, which could not be downloaded "
            f"({type(error).__name__}). Fetch it with `download_files` where there is a connection."
        ) from error


@cache
def _load_network(directory: Path, device: Any) -> tuple[Any, Any]:
    from transformers import EsmModel, EsmTokenizer
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        network: Any = EsmModel.from_pretrained(
            directory, add_pooling_layer=False, use_safetensors=True
        )
        return EsmTokenizer.from_pretrained(directory), network.to(device).eval()
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"{directory} is not an ESM-2 checkpoint in safetensors form.") from error


def _pool_windows(windows: list[str], pools: Sequence[Pool], tokenizer: Any, network: Any) -> Array:
    import torch

    vectors = np.empty((len(windows), len(pools) * network.config.hidden_size), np.float32)
    is_cpu, thread_count = network.device.type == "cpu", torch.get_num_threads()

    @torch.inference_mode()
    def pool_batch(rows: list[int]) -> None:
        torch.set_num_threads(1)
        # With spaces the tokenizer need not search for the end of each token.
        tokens = tokenizer([" ".join(windows[n]) for n in rows], return_tensors="pt", padding=True)
        output = network(**tokens.to(network.device), output_hidden_states=True)
        layers = [output.last_hidden_state, *output.hidden_states[-2::-1]]
        for position, row in enumerate(rows):
            token_count = len(windows[row]) + 2
            pooled = [p.reduce(layers[p.layers_from_top][position, :token_count]) for p in pools]
            vectors[row] = torch.cat(pooled).cpu().numpy()

    # One batch per core: threads that share a batch stall whenever one core is busy.
    batches = _batch_by_length(windows, CPU_BATCH_RESIDUES if is_cpu else GPU_BATCH_RESIDUES)
    with ThreadPoolExecutor(thread_count if is_cpu else 1) as executor:
        list(executor.map(pool_batch, batches))
    torch.set_num_threads(thread_count)
    return vectors


def _batch_by_length(sequences: list[str], max_residues: int) -> Iterator[list[int]]:
    batch: list[int] = []
    for row in sorted(range(len(sequences)), key=lambda n: len(sequences[n])):
        if batch and (len(batch) + 1) * len(sequences[row]) > max_residues:
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
