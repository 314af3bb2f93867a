"""Edited copies of the node pool module, for settings that the default provider cannot send.

Only a pool with such a setting calls a copy, so other deployments keep their providers.
"""

from functools import cache

from bpgen import hcl
from bpgen.terraform.context import BuildContext
from bpgen.terraform.foundation import google_provider
from bpgen.terraform.modules import module_files

ORIGINAL = "gke-node-pool"

_NODE_POOL = "google_container_node_pool.this"
_IMAGE_ARGUMENTS = """
node_config {
  node_image_config {
    image         = var.custom_image.name
    image_project = var.custom_image.project
  }
}
"""
_IMAGE_VARIABLE = """
variable "custom_image" {
  description = "The exact node image."
  type = object({
    project = string
    name    = string
  })
}
"""
_PERIODIC_ARGUMENTS = """
provider = google-beta

node_config {
  host_maintenance_policy {
    maintenance_interval = var.maintenance_interval
  }
}
"""
_PERIODIC_VARIABLE = """
variable "maintenance_interval" {
  description = "The host maintenance interval, which must be the reservation's."
  type        = string
}
"""


def with_custom_image(context: BuildContext) -> str:
    """Providers before 7.37 reject `node_image_config`, even where it is unused."""
    context.root.providers["google"] = google_provider(context.deployment, "~> 7.37")
    return _add_to_folder(context, "custom-image", _custom_image_files())


def with_periodic_maintenance(context: BuildContext) -> str:
    """The `google` provider accepts `host_maintenance_policy`, but only `google-beta` sends it."""
    context.root.providers["google-beta"] = google_provider(context.deployment)
    return _add_to_folder(context, "periodic", _periodic_files())


def copy_module(
    module: str, resource: str, arguments: hcl.Body, variables: str = ""
) -> dict[str, bytes]:
    """The files of `module`, with `arguments` merged into `resource` and `variables` (HCL) added.

    `resource` is the TYPE.NAME of a resource in main.tf, which loses its comments.
    """
    files = dict(module_files(module))
    main = hcl.loads(files["main.tf"].decode())
    resource_type, name = (f'"{label}"' for label in resource.split("."))
    (by_name,) = (b[resource_type] for b in main["resource"] if name in b.get(resource_type, ()))
    by_name[name] = hcl.merge(by_name[name], arguments)
    header = f"# A copy of bpgen's {module} module, with changes to {resource}.\n\n"
    files["main.tf"] = (header + hcl.dumps(main)).encode()
    files["variables.tf"] += variables.encode()
    return files


@cache
def _custom_image_files() -> dict[str, bytes]:
    return copy_module(ORIGINAL, _NODE_POOL, hcl.loads(_IMAGE_ARGUMENTS), _IMAGE_VARIABLE)


@cache
def _periodic_files() -> dict[str, bytes]:
    files = copy_module(ORIGINAL, _NODE_POOL, hcl.loads(_PERIODIC_ARGUMENTS), _PERIODIC_VARIABLE)
    versions = hcl.loads(files["versions.tf"].decode())
    (providers,) = versions["terraform"][0]["required_providers"]
    beta_source = {"source": '"registry.terraform.io/hashicorp/google-beta"'}
    providers["google-beta"] = providers.pop("google") | beta_source
    return files | {"versions.tf": hcl.dumps(versions).encode()}


def _add_to_folder(context: BuildContext, suffix: str, files: dict[str, bytes]) -> str:
    """Returns the copy's module name."""
    copy = f"{ORIGINAL}-{suffix}"
    context.folder.files.update({f"modules/{copy}/{path}": data for path, data in files.items()})
    return copy
