import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from subloc.core.kernels import compute_negative_exp


@given(st.floats(0, 1e6))
def test_negative_exp_accuracy(x):
    assert compute_negative_exp(np.float32(x)) == pytest.approx(np.exp(-x), abs=1e-5)
