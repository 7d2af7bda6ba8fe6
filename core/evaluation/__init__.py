"""The benchmark, the protocols, cross-validation, metrics and the leakage audit."""
