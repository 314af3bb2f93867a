# Up to four Spot nodes with one L4 GPU each, in an existing cluster.

module "inference" {
  source = "../../gke-node-pool"

  project         = "acme-ml"
  zone            = "us-central1-b"
  cluster         = "projects/acme-ml/locations/us-central1/clusters/training"
  name            = "inference"
  service_account = "ml-nodes@acme-ml.iam.gserviceaccount.com"

  size      = { autoscaling = { min_nodes = 0, max_nodes = 4 } }
  machine   = { type = "g2-standard-12" }
  gpu       = { type = "nvidia-l4", count = 1, driver_version = "LATEST" }
  capacity  = { spot = true }
  boot_disk = { size_gb = 200 }
}
