"""The shape of a pool's sample jobs: their image, their size, and their way between TPU slices."""

from bpgen import catalog
from bpgen.deployment import gke
from bpgen.deployment.model import Deployment
from bpgen.deployment.pools import Pool


def image(pool: Pool) -> str:
    machine = pool.machine
    images: dict[str, str] = catalog.table("gke")["images"]["job"]
    kind = "nvl72" if machine.rack_nodes else machine.kind
    return pool.spec.job_image or images.get(machine.name) or images[kind]


def nodes(pool: Pool) -> int:
    """A whole TPU slice, else two nodes where the pool has them."""
    if pool.machine.kind == "tpu":
        return pool.slice_hosts
    return 1 if pool.max_nodes == 1 else 2


def slices(pool: Pool) -> int:
    """How many one job can span. Queued flex-start grants a job nodes of one node pool only."""
    return len(pool.groups) if pool.multi_host and not pool.capacity.queued else 1


def slices_use_host_network(deployment: Deployment, pool: Pool) -> bool:
    """Google's advice between slices that have no NICs to claim. Autopilot does not allow it."""
    if slices(pool) == 1 or gke.netdev_nics(pool) or gke.is_autopilot(deployment):
        return False
    version = deployment.blueprint.gke.version
    too_old = version and gke.is_older(
        version, catalog.table("gke")["floors"]["host-network-buckets"]
    )
    return not (too_old and any(volume.type == "bucket" for volume in deployment.storage))
