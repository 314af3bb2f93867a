"""Alerts on the health of nodes and accelerators."""

from string import Template

from bpgen import catalog
from bpgen.terraform.context import BuildContext


def add_alerts(context: BuildContext) -> None:
    deployment, wanted = context.deployment, context.deployment.blueprint.gke.alerts
    if not wanted:
        return
    recipients = [] if wanted is True else sorted(set(wanted))
    kinds = {"node", *(pool.machine.kind for pool in deployment.pools)}
    where = {"cluster": deployment.name, "region": deployment.region}
    context.root.add(
        "alerts",
        "gke-alerts",
        depends_on=[context.foundation.services],
        project=deployment.project,
        name=deployment.name,
        labels=deployment.labels,
        alerts={
            key: {**alert, "query": Template(alert["query"]).substitute(where)}
            for key, alert in catalog.table("gke")["alerts"].items()
            if key.partition("-")[0] in kinds
        },
        emails=[recipient for recipient in recipients if "@" in recipient],
        channels=[recipient for recipient in recipients if "@" not in recipient],
    )
