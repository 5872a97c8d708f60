"""Checking a judge against cases whose answers are known."""
