"""DeepLoc (Almagro Armenteros et al. 2017): a location from the sequence alone."""

import copy
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from torch import Tensor, nn

from subloc.core.arrays import Array
from subloc.core.formats.sequences import ALPHABET, encode_residues, truncate_middle
from subloc.core.neural import Dropout, seed_global_generator, use_device

PADDING = len(ALPHABET)
BATCH_SIZE = 32
EARLY_STOPPING_EPOCHS = 4
VALIDATION_SHARE = 0.1
MAX_DROPOUT_WIDTH = 128
"""Values per residue in the widest layer that has dropout."""
DropoutFunction = Callable[[Tensor, float], Tensor]


class SmallNetwork(nn.Module):
    """The network that the paper ran: two bidirectional LSTM layers of 40 units."""

    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(PADDING + 1, 20, padding_idx=PADDING)
        self.first = nn.LSTM(20, 40, bidirectional=True)
        self.second = nn.LSTM(80, 40, bidirectional=True)
        self.output = nn.Linear(80, class_count)

    def forward(self, residues: Tensor, dropout: DropoutFunction) -> Tensor:
        states = dropout(self.first(self.embedding(residues.T))[0], 0.5)
        return self.output(self.second(states)[0].max(dim=0).values)


class PublishedNetwork(nn.Module):
    """Convolutions, a bidirectional LSTM, attention and a dense layer, at the published sizes."""

    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.motifs = nn.ModuleList(
            nn.Conv1d(PADDING, 20, width, padding="same") for width in (1, 3, 5, 9, 15, 21)
        )
        self.mixing = nn.Conv1d(120, 128, 3, padding="same")
        self.lstm = nn.LSTM(128, 256, bidirectional=True, batch_first=True)
        self.attention = nn.Sequential(nn.Linear(512, 256), nn.Tanh(), nn.Linear(256, 1))
        self.dense = nn.Linear(512, 512)
        self.output = nn.Linear(512, class_count)

    def forward(self, residues: Tensor, dropout: DropoutFunction) -> Tensor:
        bits = nn.functional.one_hot(residues, PADDING + 1)[..., :PADDING].float().mT
        motifs = torch.cat([convolution(bits) for convolution in self.motifs], dim=1).relu()
        states = self.lstm(dropout(self.mixing(motifs).relu().mT, 0.2))[0]
        weights = self.attention(states).masked_fill(residues[..., None] == PADDING, -torch.inf)
        summary = (weights.softmax(dim=1) * states).sum(dim=1)
        return self.output(dropout(self.dense(dropout(summary, 0.5)).relu(), 0.5))


NETWORKS = {"small": SmallNetwork, "published": PublishedNetwork}


class DeepLoc(ClassifierMixin, BaseEstimator):
    """A sequence classifier, with early stopping on a tenth of the training families."""

    def __init__(
        self,
        size: str = "small",
        *,
        residues: int = 1000,
        epochs: int = 20,
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        self.size = size
        self.residues = residues
        self.epochs = epochs
        self.seed = seed
        self.device = device

    def fit(self, X: Sequence[str], y: Any, groups: Any = None) -> Self:
        with use_device(self.device) as device:
            return self._train(X, y, groups, device)

    def _train(self, X: Sequence[str], y: Any, groups: Any, device: torch.device) -> Self:
        self.classes_, labels = np.unique(y, return_inverse=True)
        random = np.random.default_rng(self.seed)
        families = np.arange(len(labels)) if groups is None else np.asarray(groups)
        is_validation = _select_validation_rows(families, random)
        with seed_global_generator(self.seed):
            self.network_ = NETWORKS[self.size](len(self.classes_)).to(device)
        optimizer = torch.optim.Adam(self.network_.parameters(), lr=0.001, fused=True)
        sequences, targets = self._encode_sequences(X), torch.tensor(labels, device=device)
        max_size = BATCH_SIZE * max(max(map(len, sequences)), 4) * MAX_DROPOUT_WIDTH
        get_dropout = cache(lambda rate: Dropout(rate, max_size, random, device))

        def apply_dropout(values: Tensor, rate: float) -> Tensor:
            return get_dropout(rate)(values)

        self.losses_: list[float] = []
        for epoch in range(self.epochs):
            batches = _batch_by_length(
                sequences, random.permutation(np.flatnonzero(~is_validation))
            )
            for batch_index in random.permutation(len(batches)):
                rows = batches[batch_index]
                logits = self.network_(_pad_batch(sequences, rows).to(device), apply_dropout)
                optimizer.zero_grad()
                nn.functional.cross_entropy(logits, targets[rows]).backward()
                nn.utils.clip_grad_norm_(self.network_.parameters(), 5.0)
                optimizer.step()
            rows = np.flatnonzero(is_validation)
            logits = self._compute_logits([sequences[row] for row in rows])
            self.losses_.append(float(nn.functional.cross_entropy(logits, targets[rows])))
            if (epochs_since_best := epoch - int(np.argmin(self.losses_))) == 0:
                best_state = copy.deepcopy(self.network_.state_dict())
            elif epochs_since_best == EARLY_STOPPING_EPOCHS:
                break
        self.network_.load_state_dict(best_state)
        return self

    def predict(self, X: Sequence[str]) -> Array:
        with use_device(self.device):
            return self.classes_[
                self._compute_logits(self._encode_sequences(X)).argmax(dim=1).cpu().numpy()
            ]

    def _encode_sequences(self, sequences: Sequence[str]) -> list[Array]:
        tail = self.residues // 3  # most signals are at the N-terminus
        return [
            encode_residues(truncate_middle(each, self.residues - tail, tail)) for each in sequences
        ]

    @torch.no_grad()
    def _compute_logits(self, sequences: list[Array]) -> Tensor:
        device = next(self.network_.parameters()).device
        logits = torch.empty(len(sequences), len(self.classes_), device=device)
        for rows in _batch_by_length(sequences, np.arange(len(sequences))):
            logits[rows] = self.network_(_pad_batch(sequences, rows).to(device), lambda x, _: x)
        return logits


def _select_validation_rows(families: Array, random: np.random.Generator) -> Array:
    """Return a mask of whole families, so that memorization does not lower the loss."""
    names, sizes = np.unique(families, return_counts=True)
    target_size = max(VALIDATION_SHARE * len(families), 1)
    # Large families are excluded, since one would fill the validation set.
    order = random.permutation(np.flatnonzero(sizes <= max(target_size / 10, int(sizes.min()))))
    return np.isin(families, names[order[np.cumsum(sizes[order]) - sizes[order] < target_size]])


def _batch_by_length(sequences: list[Array], rows: Array) -> list[Array]:
    """Return batches of rows of similar length, to minimize padding."""
    ordered = rows[np.argsort([len(sequences[row]) for row in rows], kind="stable")]
    return [ordered[start : start + BATCH_SIZE] for start in range(0, len(ordered), BATCH_SIZE)]


def _pad_batch(sequences: list[Array], rows: Array) -> Tensor:
    """Pad the sequences in the middle, so that terminal signals stay at the ends."""
    batch = np.full((len(rows), max(len(sequences[row]) for row in rows)), PADDING)
    for padded, row in zip(batch, rows, strict=True):
        head, tail = np.array_split(sequences[row], 2)
        padded[: len(head)], padded[len(padded) - len(tail) :] = head, tail
    return torch.from_numpy(batch)
