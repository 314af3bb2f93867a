"""Copies of the node pool module, for settings that the usual provider cannot send.

Only a pool that has such a setting calls its copy, so nobody else's providers change.
"""

from bpgen.terraform.context import BuildContext
from bpgen.terraform.foundation import google_provider
from bpgen.terraform.modules import module_files

ORIGINAL = "gke-node-pool"

_IN_NODE_CONFIG = b"    workload_metadata_config {\n"
_RESOURCE = b'resource "google_container_node_pool" "this" {\n'
_IMAGE_BLOCK = b"""\
    node_image_config {
      image         = var.custom_image.name
      image_project = var.custom_image.project
    }

"""
_IMAGE_VARIABLE = b"""
variable "custom_image" {
  description = "The exact node image."
  type = object({
    project = string
    name    = string
  })
}
"""
_PERIODIC_BLOCK = b"""\
    host_maintenance_policy {
      maintenance_interval = var.maintenance_interval
    }

"""
_PERIODIC_VARIABLE = b"""
variable "maintenance_interval" {
  description = "The host maintenance interval, which must be the reservation's."
  type        = string
}
"""


def with_custom_image(context: BuildContext) -> str:
    """Providers before 7.37 reject the block, even where it is unused."""
    files = _with_block(_IMAGE_BLOCK)
    files["variables.tf"] += _IMAGE_VARIABLE
    context.root.providers["google"] = google_provider(context.deployment, "~> 7.37")
    return _write(context, "custom-image", files)


def with_periodic_maintenance(context: BuildContext) -> str:
    """The `google` provider accepts the block, but only `google-beta` sends it."""
    files = _with_block(_PERIODIC_BLOCK)
    files["main.tf"] = files["main.tf"].replace(
        _RESOURCE, _RESOURCE + b"  provider = google-beta\n\n"
    )
    files["variables.tf"] += _PERIODIC_VARIABLE
    files["versions.tf"] = files["versions.tf"].replace(b"google", b"google-beta")
    context.root.providers["google-beta"] = google_provider(context.deployment)
    return _write(context, "periodic", files)


def _with_block(block: bytes) -> dict[str, bytes]:
    files = dict(module_files(ORIGINAL))
    files["main.tf"] = files["main.tf"].replace(_IN_NODE_CONFIG, block + _IN_NODE_CONFIG)
    return files


def _write(context: BuildContext, suffix: str, files: dict[str, bytes]) -> str:
    """Returns the copy's name."""
    copy = f"{ORIGINAL}-{suffix}"
    context.folder.files.update({f"modules/{copy}/{path}": data for path, data in files.items()})
    return copy
