"""Alerts on the health of nodes and accelerators."""

from bpgen.deployment.gke.cluster import Alerts
from bpgen.terraform.context import BuildContext


def add_alerts(context: BuildContext, alerts: Alerts) -> None:
    deployment = context.deployment
    context.root.add(
        "alerts",
        "gke-alerts",
        depends_on=[context.foundation.services],
        project=deployment.project,
        name=deployment.name,
        labels=deployment.labels,
        alerts={
            key: {"title": a.title, "query": a.query, "seconds": a.seconds, "advice": a.advice}
            for key, a in alerts.policies.items()
        },
        emails=alerts.emails,
        channels=alerts.channels,
    )
