"""Feature matrices as int8 codes, which compress to about half a byte per value."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from subloc.core.arrays import Array

STEPS_PER_DEVIATION = 3


@dataclass(frozen=True)
class QuantizedMatrix:
    codes: Array
    """Standardized values, in steps. A row of zeros means that the protein lacks these features."""
    center: Array
    step: Array

    @classmethod
    def from_values(cls, values: Array, *, shared_scale: bool = False) -> Self:
        """Quantize `values`. `shared_scale` preserves the relative variances of the columns."""
        present = np.asarray(values.any(axis=1))
        rows = values if present.all() else values[present]
        center = rows.mean(axis=0, dtype=np.float64).astype(np.float32)
        deviations = np.array([rows[:, n].std(dtype=np.float32) for n in range(rows.shape[1])])
        if shared_scale:
            deviations[:] = np.sqrt(np.mean(deviations**2))
        step = np.where(deviations > 1e-6, deviations, 1) / STEPS_PER_DEVIATION
        return cls(cls(values[:0], center, step).encode(values) * present[:, None], center, step)

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        codes = np.frombuffer(b"".join(table["codes"]), np.int8).reshape(len(table), -1)
        return cls(codes, *(np.array(table.attrs[name], np.float32) for name in ("centre", "step")))

    def to_table(self) -> pd.DataFrame:
        table = pd.DataFrame({"codes": [row.tobytes() for row in self.codes]})
        table.attrs = {"centre": self.center.tolist(), "step": self.step.tolist()}
        return table

    def encode(self, values: Array) -> Array:
        """Return the codes of other rows, on this matrix's scale."""
        steps = (values - self.center) / self.step
        return steps.round(out=steps).clip(-127, 127, out=steps).astype(np.int8)

    def decode(self, rows: Array) -> Array:
        return self.codes[rows] * self.step + self.center
