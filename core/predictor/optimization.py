"""Gradient descent for one of the predictor's networks, in PyTorch."""

from functools import partial

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits

from subloc.core.arrays import Array
from subloc.core.neural import Dropout, use_device
from subloc.core.predictor.network import compute_presence, forward
from subloc.core.settings import PredictorSettings

BATCH_SIZE, MIN_STEP_COUNT = 128, 150
ENSEMBLE_ROW_BUDGET, MAX_ENSEMBLE_SIZE = 16_000, 3
"""The ensemble size is the row budget divided by the row count: small sets benefit most."""
LEARNING_RATE, WEIGHT_DECAY = 2e-3, 0.1
VALUE_DROPOUT, UNIT_DROPOUT, INPUT_DROPOUT = 0.3, 0.3, 0.15
AUXILIARY_LOSS_WEIGHT = 0.5
"""Each input also has a loss of its own, so that it is predictive without the others."""
RARITY_EXPONENT = 0.3
"""Positives are weighted by this power of the odds against their class."""


def fit_network(
    inputs: dict[str, Array], targets: Array, settings: PredictorSettings, seed: int, device: str
) -> dict[str, Array]:
    """Return trained weights. A target is a label, or another network's probability."""
    with use_device(device) as torch_device:
        return _optimize_weights(
            inputs, targets, settings, np.random.default_rng(seed), torch_device
        )


def _optimize_weights(
    arrays: dict[str, Array],
    targets: Array,
    settings: PredictorSettings,
    random: np.random.Generator,
    device: torch.device,
) -> dict[str, Array]:
    to_tensor = partial(torch.as_tensor, dtype=torch.float32, device=device)
    inputs, labels = {name: to_tensor(x) for name, x in arrays.items()}, to_tensor(targets)
    presence = compute_presence(arrays)
    odds = (targets.sum(axis=0) + 0.5) / (len(targets) - targets.sum(axis=0) + 0.5)
    positive_weights = odds**-RARITY_EXPONENT
    compute_loss = partial(binary_cross_entropy_with_logits, pos_weight=to_tensor(positive_weights))
    ensemble_size = min(max(ENSEMBLE_ROW_BUDGET // len(targets), 1), MAX_ENSEMBLE_SIZE)
    input_sizes = {name: values.shape[1] for name, values in arrays.items()}
    initial = _initialize_weights(
        input_sizes, odds * positive_weights, ensemble_size, settings.width, random
    )
    weights = {name: to_tensor(values).requires_grad_() for name, values in initial.items()}
    batch_count = -(-len(labels) // BATCH_SIZE)
    # A small training set needs more epochs to converge, but too many would overfit it.
    epochs = min(max(settings.epochs, -(-MIN_STEP_COUNT // batch_count)), 4 * settings.epochs)
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=epochs * batch_count, pct_start=0.15
    )
    max_size = BATCH_SIZE * max(ensemble_size * settings.width, *input_sizes.values())
    drop_values, drop_units = (
        Dropout(rate, max_size, random, device) for rate in (VALUE_DROPOUT, UNIT_DROPOUT)
    )
    for _ in range(epochs):
        for batch in np.array_split(random.permutation(len(labels)), batch_count):
            available = {name: column[batch] for name, column in presence.items()}
            kept = {name: to_tensor(x) for name, x in _drop_inputs(available, random).items()}
            values = {name: drop_values(block[batch]) for name, block in inputs.items()}
            logits, auxiliary_logits = forward(weights, values, kept, drop_units)
            expected = labels[batch].expand(logits.shape)
            loss = compute_loss(logits, expected)
            for name, auxiliary in auxiliary_logits.items():
                row_weights = to_tensor(available[name])
                loss = loss + AUXILIARY_LOSS_WEIGHT * compute_loss(auxiliary, expected, row_weights)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
    trained = {name: values.detach().cpu().numpy() for name, values in weights.items()}
    return trained | {"out_bias": trained["out_bias"] - np.log(positive_weights, dtype=np.float32)}


def _drop_inputs(presence: dict[str, Array], random: np.random.Generator) -> dict[str, Array]:
    """Withhold inputs at random, so that the network works with any subset of them."""
    rate = INPUT_DROPOUT if len(presence) > 1 else 0
    return {name: mask * (random.random(mask.shape) >= rate) for name, mask in presence.items()}


def _initialize_weights(
    input_sizes: dict[str, int],
    odds: Array,
    ensemble_size: int,
    width: int,
    random: np.random.Generator,
) -> dict[str, Array]:
    def draw_layer(input_size: int, output_size: int) -> Array:
        return random.uniform(-1, 1, (ensemble_size, input_size, output_size)) / np.sqrt(input_size)

    bias = np.zeros((ensemble_size, 1, width))
    weights = {"shared_bias": bias, "shared_out": draw_layer(width, len(odds))}
    for name, size in input_sizes.items():
        weights[f"{name}_in"], weights[f"{name}_bias"] = draw_layer(size, width), bias
        weights[f"{name}_shared"] = draw_layer(width, width)
        weights[f"{name}_out"] = draw_layer(width, len(odds))
    return weights | {"out_bias": np.tile(np.log(odds), (ensemble_size, 1, 1))}
