"""Persistence: the workspace, its database and cache, model files, and exports."""
