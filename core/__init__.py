"""The algorithms, which take and return arrays and DataFrames.

The names below load on first use, so that a command which needs none of them starts quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
