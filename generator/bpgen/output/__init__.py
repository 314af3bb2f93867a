"""Writes rendered files to disk, without losing the user's files, edits or state."""

from bpgen.output.compare import Difference, find_differences
from bpgen.output.folder import FolderStatus, check_folder, update_folder
from bpgen.output.state_checks import StateChecks
from bpgen.output.writer import write

__all__ = [
    "Difference",
    "FolderStatus",
    "StateChecks",
    "check_folder",
    "find_differences",
    "update_folder",
    "write",
]
