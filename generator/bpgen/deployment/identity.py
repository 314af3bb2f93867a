"""The service account that the nodes run as."""

from typing import NamedTuple

from bpgen.blueprint import Blueprint
from bpgen.deployment.names import cloud_name, role_names

_ACCOUNT_ID_LIMIT = 30


class Identity(NamedTuple):
    account_id: str
    email: str
    display_name: str
    roles: tuple[str, ...]  # on the project


def plan_identity(blueprint: Blueprint) -> Identity | None:
    """None under Cluster Director and for a Vertex AI endpoint, which use Google's choice."""
    roles = blueprint.traits.needs.node_roles
    if not roles or (blueprint.traits.control_plane == "vertex" and blueprint.vertex.serves):
        return None
    account_id = cloud_name(blueprint.name, "nodes", limit=_ACCOUNT_ID_LIMIT)
    project = ".".join(reversed(blueprint.project.split(":")))  # DOMAIN:ID becomes ID.DOMAIN
    return Identity(
        account_id=account_id,
        email=f"{account_id}@{project}.iam.gserviceaccount.com",
        display_name=f"Nodes of {blueprint.name}",
        roles=role_names(roles),
    )
