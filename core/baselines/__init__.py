"""Other methods, scored on the same proteins and folds as the paper's."""
