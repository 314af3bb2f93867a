# Installs JobSet in the cluster that your helm provider points at.

module "jobset" {
  source = "../../gke-chart"

  repository    = "oci://registry.k8s.io/jobset/charts"
  chart         = "jobset"
  chart_version = "0.12.0"
  namespace     = "jobset-system"
}
