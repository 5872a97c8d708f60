"""Stepping into a story: forks, interviews and talks with the characters of a book. None of it is measured."""
