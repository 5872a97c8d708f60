"""Several studies or bundles of one design, read as one."""

from animask.study.merge.merged import Merged, merge

__all__ = ["Merged", "merge"]
