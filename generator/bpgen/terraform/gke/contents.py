"""Everything inside a cluster, and the README's account of it."""

from bpgen.deployment import gke, gke_jobs, gke_maintenance
from bpgen.deployment.gke_components import components
from bpgen.terraform.context import BuildContext
from bpgen.terraform.gke.alerts import add_alerts
from bpgen.terraform.gke.controllers import add_controllers
from bpgen.terraform.gke.fabric import add_fabric
from bpgen.terraform.gke.queues import add_queue
from bpgen.terraform.gke.releases import Releases
from bpgen.terraform.gke.samples import write_samples
from bpgen.terraform.gke.volumes import add_volumes, job_account, needs_hyperdisk
from bpgen.terraform.health import add_health_notes


def add_contents(context: BuildContext, releases: Releases) -> None:
    deployment, spec = context.deployment, context.deployment.blueprint.gke
    needed = components(deployment)
    add_fabric(context, releases, needed)
    controllers = add_controllers(deployment, releases, needed)
    if "kueue" in spec.addons:
        for pool in deployment.pools:
            add_queue(deployment, releases, pool, after=controllers)
    add_volumes(context, releases)
    add_alerts(context)

    values = {
        "deployment": deployment,
        "spec": spec,
        "autopilot": gke.is_autopilot(deployment),
        "rdma": any(gke.rdma_nics(pool) for pool in deployment.pools),
        "components": list(needed.values()),
        "samples": {pool.name: write_samples(context, pool) for pool in deployment.pools},
        "on_host": [p for p in deployment.pools if gke_jobs.slices_use_host_network(deployment, p)],
        "job_account": job_account(deployment),
        "hyperdisk": needs_hyperdisk(deployment),
        "channel": gke.cluster_settings(deployment).release_channel,
        "days": [day.capitalize() for day in gke_maintenance.days(spec.maintenance)],
        "unrepaired": [f"`{p.name}`" for p in deployment.pools if not gke.repairs_itself(p)],
    }
    add_health_notes(context)
    for topic in ("before", "test", "health"):
        context.folder.add_readme_section(topic, f"gke/guide/{topic}.md.j2", **values)
