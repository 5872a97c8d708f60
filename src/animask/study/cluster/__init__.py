"""A study's jobs on the workers of a Dask cluster. The journal, the limits and the budget stay at home."""
