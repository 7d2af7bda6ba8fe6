"""Conversion between cache entries and the typed values of the training pipeline's steps."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from subloc.core.predictor.inputs import EVIDENCE_KINDS
from subloc.core.predictor.labels import Targets
from subloc.core.predictor.model import CalibrationResult
from subloc.core.predictor.proteome import TrainingData
from subloc.core.predictor.training import FoldResult
from subloc.flows.execution.dataset_parts import DatasetParts
from subloc.storage import model_format
from subloc.storage.cache import CacheContents, CacheEntry
from subloc.storage.model_format import Parts


@dataclass(frozen=True)
class StepResult(CacheEntry):
    """A cache entry with the function that decodes its value."""

    decode: Callable[[Parts], Any]

    def load_value(self) -> Any:
        return self.decode(self.open_parts())


def call_step(function: Callable[..., Any], **arguments: Any) -> CacheContents:
    """Call `function` with its arguments loaded from the cache, and encode its result."""
    if "device" in arguments:
        from subloc.core.neural import limit_torch_threads  # a cached run skips PyTorch

        limit_torch_threads()
    with ExitStack() as stack:

        def load_argument(argument: Any) -> Any:
            if isinstance(argument, list):
                return list(map(load_argument, argument))
            if isinstance(argument, DatasetParts):
                return stack.enter_context(argument.open_dataset())
            return argument.load_value() if isinstance(argument, StepResult) else argument

        result = function(**{name: load_argument(value) for name, value in arguments.items()})
    return CODECS[type(result)][0](result)


def get_decoder(function: Callable[..., Any]) -> Callable[[Parts], Any]:
    """Return the decoder for the annotated return type of `function`."""
    return CODECS.get(function.__annotations__["return"], CODECS[pd.DataFrame])[1]


def decode_hits(parts: Parts) -> pd.DataFrame:
    return parts["hits"]


def decode_cohort(parts: Parts) -> pd.DataFrame:
    return parts["cohort"]


def decode_features(parts: Parts) -> Any:
    return parts["features"]


def _encode_value(value: Any) -> CacheContents:
    return {"value": value}


def _decode_value(parts: Parts) -> Any:
    return parts["value"]


def _encode_training_data(data: TrainingData) -> CacheContents:
    arrays = {name: value for name, value in vars(data).items() if isinstance(value, np.ndarray)}
    return model_format.encode_proteome(data.proteome) | arrays


def _decode_training_data(parts: Parts) -> TrainingData:
    arrays = parts["has_partners"], parts["donor_indices"], parts.get("term_codes")
    return TrainingData(model_format.decode_proteome(parts), *arrays)


def _encode_fold_result(result: FoldResult) -> CacheContents:
    logits = np.stack([result.logits[evidence] for evidence in EVIDENCE_KINDS])
    return model_format.encode_networks(result.networks, 0) | {"logits": logits}


def _decode_fold_result(parts: Parts) -> FoldResult:
    logits = dict(zip(EVIDENCE_KINDS, parts["logits"], strict=True))
    return FoldResult(model_format.decode_networks(parts, 0), logits)


CODECS: dict[type, tuple[Callable[[Any], CacheContents], Callable[[Parts], Any]]] = {
    pd.DataFrame: (_encode_value, _decode_value),
    np.ndarray: (_encode_value, _decode_value),
    TrainingData: (_encode_training_data, _decode_training_data),
    Targets: (model_format.encode_targets, model_format.decode_targets),
    FoldResult: (_encode_fold_result, _decode_fold_result),
    CalibrationResult: (model_format.encode_calibration, model_format.decode_calibration),
}
