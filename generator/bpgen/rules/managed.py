"""What Cluster Director and Vertex AI offer, which is less than Compute Engine sells."""

from bpgen import catalog
from bpgen.deployment import Deployment, Pool
from bpgen.deployment.managed import MANAGED, service
from bpgen.rules.registry import Problem, Problems, each_pool, rule
from bpgen.wording import join_and, join_or


@rule("service-machine", waivable=True, only=MANAGED)
@each_pool
def service_machine(deployment: Deployment, pool: Pool) -> Problems:
    """Cluster Director and Vertex AI each offer only some machines."""
    offer, machine = service(deployment), pool.machine
    if offer.offers(machine):
        if listed := offer.other_sizes(machine):
            message = f"{offer.title} does not offer {machine.name}"
            yield Problem(pool.at("machine"), message, f"use {join_or(listed)}")
        return
    titles = {m.family: m.title for m in catalog.machines().values()}
    offered = [titles.get(family, family.upper()) for family in offer.capacity]
    has_slurm = machine.kind != "tpu" and machine.images
    other = "slurm" if deployment.orchestrator == "cluster-director" and has_slurm else "gke"
    yield Problem(
        pool.at("machine"),
        f"{offer.title} does not offer {machine.title}",
        f"use `orchestrator: {other}`, or a machine of {join_or(offered)}",
    )


@rule("service-capacity", waivable=True, only=MANAGED)
@each_pool
def service_capacity(deployment: Deployment, pool: Pool) -> Problems:
    """Cluster Director and Vertex AI take only some of the ways that a machine is sold."""
    offer, machine, kind = service(deployment), pool.machine, pool.capacity.type
    sold = [*machine.sold_as, *machine.maybe_sold_as]
    if offer.offers(machine) and kind in sold and kind not in offer.capacity[machine.family]:
        takes = [each for each in offer.capacity[machine.family] if each in sold]
        message = f"{offer.title} does not take {machine.title} as {kind}"
        yield Problem(pool.at("capacity"), message, f"use `capacity` {join_or(takes)}")


@rule("service-unconfirmed", warns=True, only=MANAGED)
def service_unconfirmed(deployment: Deployment) -> Problems:
    """The service does not list this region, or its pages disagree about this machine."""
    offer = service(deployment)
    if offer.regions and deployment.region not in offer.regions:
        message = f"{offer.title} is not listed in {deployment.region}"
        yield Problem(("zone",), message, f"it is listed in {join_and(offer.regions)}")
    for pool in deployment.pools:
        if pool.machine.family in offer.unproven:
            message = f"{offer.title} lists {pool.machine.title}, but no image for it"
            yield Problem(pool.at("machine"), message, "confirm it with your Google account team")


@rule("service-reservation-block", only=MANAGED)
@each_pool
def service_reservation_block(deployment: Deployment, pool: Pool) -> Problems:
    """Under Cluster Director and Vertex AI a pool takes a whole reservation, not a block of one."""
    path = pool.spec.capacity.name if pool.spec.capacity else None
    if path and path.block:
        message = f"block `{path.block}` would be ignored under {deployment.orchestrator}"
        yield Problem(pool.at("capacity", "name"), message, f"end the path at `{path.name}`")
