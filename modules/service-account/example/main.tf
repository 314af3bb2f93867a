# An account for VMs that only write logs and metrics.

module "nodes" {
  source = "../../service-account"

  project       = "acme-ml"
  account_id    = "ml-nodes"
  display_name  = "ML nodes"
  project_roles = ["roles/logging.logWriter", "roles/monitoring.metricWriter"]
}
