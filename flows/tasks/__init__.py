"""The steps of the flows, one to a module.

A module starts with its task functions, which take cache entries and settings, return the contents
of a new entry, and can run on a Dask worker. The functions that take a `Run` follow: they submit
the tasks and record the results, in the flow's process. Import `Run` under `TYPE_CHECKING`, so that
a worker does not load DuckDB.
"""
