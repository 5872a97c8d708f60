"""Measurements to figures. Pure functions: no model and no I/O."""
