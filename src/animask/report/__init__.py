"""The offline page, its figures and the summary in words."""
