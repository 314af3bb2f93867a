# A compact placement policy, which keeps VMs close together. Use it for machines that do not
# support a workload policy.

resource "google_compute_resource_policy" "this" {
  project = var.project
  region  = var.region
  name    = var.name

  group_placement_policy {
    collocation = "COLLOCATED"
  }
}
