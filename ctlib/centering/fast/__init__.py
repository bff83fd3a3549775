"""The theory again, compiled. Tests hold it equal to the plain modules, so skip it at first.

`kernel` and `bulk_ranking` are imported on first use, since numba is slow to load.
"""
