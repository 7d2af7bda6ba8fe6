"""Conversion of providers' and users' files into the tables of a dataset."""
