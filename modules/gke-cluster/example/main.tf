# A Standard cluster in an existing subnet that has a secondary range called pods.

module "nodes" {
  source = "../../service-account"

  project       = "acme-ml"
  account_id    = "training-nodes"
  display_name  = "Nodes of the training cluster"
  project_roles = ["roles/container.defaultNodeServiceAccount"]
}

module "cluster" {
  source = "../../gke-cluster"

  project         = "acme-ml"
  region          = "us-central1"
  name            = "training"
  service_account = module.nodes.email

  network = {
    network_id    = "projects/acme-ml/global/networks/ml"
    subnetwork_id = "projects/acme-ml/regions/us-central1/subnetworks/ml-nodes"
    pods_range    = "pods"
  }
  system_pool = {
    name         = "system"
    machine_type = "e2-standard-8"
  }
}
