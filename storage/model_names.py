"""Reserved names in the table `models`."""

OUT_OF_FOLD_MODEL = "paper, out of fold"
"""A row of `models` for the fold forests, which gave the training proteins' probabilities.

Runs of subloc 0.3.0 and earlier lack it, and their probabilities are in-sample.
"""
