"""Reads files into one document that records where each value came from."""

from bpgen.source.document import Document, Node
from bpgen.source.loading import read

__all__ = ["Document", "Node", "read"]
