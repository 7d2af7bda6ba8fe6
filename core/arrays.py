"""Type aliases for dense and sparse arrays."""

from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

if TYPE_CHECKING:  # importing SciPy would slow down a lookup of known proteins
    from scipy import sparse

type Array = NDArray[Any]
type Matrix = Array | sparse.csr_array
"""Proteins by features: dense for an embedding, sparse for the one-hot terms."""
