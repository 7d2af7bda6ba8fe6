"""The multi-label predictor: its inputs, training, calibration and inference."""
