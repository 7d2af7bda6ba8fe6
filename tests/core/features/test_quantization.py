import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from subloc.core.features.quantization import QuantizedMatrix


@given(seed=st.integers(0, 99), shared_scale=st.booleans())
def test_round_trip_loses_at_most_half_step_and_keeps_missing_rows(seed, shared_scale):
    values = np.random.default_rng(seed).normal([5, 0, -3], [1, 9, 0], (50, 3)).astype("f")
    values[0] = 0
    table = QuantizedMatrix.from_values(values, shared_scale=shared_scale).to_table()
    matrix = QuantizedMatrix.from_table(table)
    assert not matrix.codes[0].any()
    assert (abs(matrix.decode(np.arange(1, 50)) - values[1:]) <= matrix.step * 0.501).all()
