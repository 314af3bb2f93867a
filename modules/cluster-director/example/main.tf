# Four reserved A4 nodes, with /home on an existing Filestore instance.

module "cluster" {
  source = "../../cluster-director"

  project               = "acme-ml"
  region                = "us-central1"
  zone                  = "us-central1-b"
  cluster_id            = "research"
  health_check_firewall = "research-health-checks"
  default_partition     = "train"

  network = {
    network_id    = "projects/acme-ml/global/networks/ml"
    subnetwork_id = "projects/acme-ml/regions/us-central1/subnetworks/ml-nodes"
  }
  storage = {
    home = {
      type  = "filestore"
      id    = "projects/acme-ml/locations/us-central1-b/instances/home"
      mount = "/home"
    }
  }
  login = {
    machine_type   = "n2-standard-4"
    boot_disk_type = "pd-balanced"
  }
  partitions = {
    train = {
      node_set_id    = "train"
      compute_id     = "train-a4"
      machine_type   = "a4-highgpu-8g"
      static_nodes   = 4
      boot_disk_type = "hyperdisk-balanced"
      boot_disk_gb   = 200
      capacity = {
        type        = "reserved"
        reservation = "projects/acme-ml/zones/us-central1-b/reservations/b200"
      }
    }
  }
}
