"""The predictor's network. It runs on NumPy arrays, and on PyTorch tensors for training."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from subloc.core.arrays import Array

WEIGHT_STEP, TERM_EFFECT_STEP = 2**-9, 0.2
"""Stored weights and term effects are integer multiples of these, so that they compress well."""

type Weights = Mapping[str, Array]


@dataclass(frozen=True, eq=False)
class FoldNetworks:
    """The networks that hold out one fold's families."""

    weights: Mapping[str, Weights]
    """By network: FUSED and STUDENT."""
    term_effects: Array | None
    """Terms by classes, in units of TERM_EFFECT_STEP."""


def forward(
    weights: Mapping[str, Any],
    inputs: Mapping[str, Any],
    presence: Mapping[str, Any],
    dropout: Callable[[Any], Any] = lambda values: values,
) -> tuple[Any, dict[str, Any]]:
    """Return the logit of each class, and each input's auxiliary logits.

    Each input has a layer of its own, and those with a `presence` of 1 feed a shared layer.
    The first axis of the weights, and of the results, is over the members of an ensemble.
    """
    shared, auxiliary_logits = weights["shared_bias"], {}
    for name, values in inputs.items():
        hidden = dropout((values @ weights[f"{name}_in"] + weights[f"{name}_bias"]).clip(min=0))
        shared = shared + hidden @ weights[f"{name}_shared"] * presence[name]
        auxiliary_logits[name] = hidden @ weights[f"{name}_out"] + weights["out_bias"]
    logits = dropout(shared.clip(min=0)) @ weights["shared_out"] + weights["out_bias"]
    input_count: Any = sum(presence[name] for name in inputs)
    for name, auxiliary in auxiliary_logits.items():
        logits = logits + (auxiliary - weights["out_bias"]) * presence[name] / input_count.clip(
            min=1
        )
    return logits, auxiliary_logits


def compute_presence(inputs: Mapping[str, Array]) -> dict[str, Array]:
    """Return a column for each input: 0 where its row is all zeros, else 1."""
    return {name: np.asarray(x.any(axis=1, keepdims=True), "f") for name, x in inputs.items()}


def compute_logits(
    weights: Weights, inputs: Mapping[str, Array], presence: Mapping[str, Array] | None = None
) -> Array:
    """Return the mean logits of the ensemble."""
    return forward(weights, inputs, presence or compute_presence(inputs))[0].mean(axis=0)


def quantize_weights(weights: Weights) -> dict[str, Array]:
    return {name: np.round(x / WEIGHT_STEP).astype(np.int16) for name, x in weights.items()}


def dequantize_weights(codes: Weights) -> dict[str, Array]:
    return {name: np.asarray(x * WEIGHT_STEP, np.float32) for name, x in codes.items()}
