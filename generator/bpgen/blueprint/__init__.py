"""The blueprint format: a document in, a typed `Blueprint` out."""

from bpgen.blueprint.root import Blueprint
from bpgen.catalog.orchestrators import Orchestrator

__all__ = ["Blueprint", "Orchestrator"]
