# A workload policy, which keeps the machines of a node pool or instance group close together.

resource "google_compute_resource_policy" "this" {
  project = var.project
  region  = var.region
  name    = var.name

  workload_policy {
    type                  = "HIGH_THROUGHPUT"
    accelerator_topology  = var.accelerator_topology
    max_topology_distance = var.max_topology_distance
  }
}
