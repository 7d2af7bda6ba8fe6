"""Boruta, mRMR and incremental feature selection."""
