import pytest
import torch

from subloc.core.datasets.dataset import Dataset
from subloc.core.predictor.estimator import Predictor
from subloc.core.settings import Settings


@pytest.fixture(scope="session")
def fitted_predictor(subset_directory):
    torch.set_num_threads(1)
    settings = Settings(
        predictor={"folds": 3, "width": 32, "epochs": 3}, network={"dimensions": 16}
    )
    return Predictor(settings).fit(Dataset(subset_directory))
