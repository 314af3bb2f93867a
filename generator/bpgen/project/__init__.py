"""A blueprint's project: bpgen.yaml, its libraries and their pins, and the inherited files."""

from bpgen.project.assembly import Assembly, assemble
from bpgen.project.workspace import Project, Workspace

__all__ = ["Assembly", "Project", "Workspace", "assemble"]
