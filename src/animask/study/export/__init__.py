"""A study as files for other tools: tables, LaTeX, a methods paragraph, character cards and bundles."""

from animask.study.export.formats import FORMATS, Format, export

__all__ = ["FORMATS", "Format", "export"]
