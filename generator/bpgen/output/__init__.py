"""Writes rendered files to disk, without losing the user's files or edits."""

from bpgen.output.compare import Difference, find_differences
from bpgen.output.writer import write

__all__ = ["Difference", "find_differences", "write"]
