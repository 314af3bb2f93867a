# Keeps a node pool or instance group on one NVL72 rack.

module "rack" {
  source = "../../workload-policy"

  project              = "acme-ml"
  region               = "us-central1"
  name                 = "rack-1x72"
  accelerator_topology = "1x72"
}
