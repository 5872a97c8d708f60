"""World files: a frozen story as YAML that people can correct, with its canon in a file of its own."""

from animask.worlds.files.pair import SUFFIXES, is_canon_file, read_world, write_world

__all__ = ["SUFFIXES", "is_canon_file", "read_world", "write_world"]
