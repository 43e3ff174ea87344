"""The workers that play matches, on this machine or on Dask."""
