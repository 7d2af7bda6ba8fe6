"""The study's classifiers, SMOTE, and the paper's model."""
