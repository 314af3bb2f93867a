"""The plan of a GKE cluster, Standard or Autopilot. `cluster.plan_gke` puts it together."""
