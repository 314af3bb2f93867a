# A controller that keeps its disk and address when it is replaced. The image is your own.

module "state" {
  source = "../../slurm-state"

  project    = "acme-ml"
  region     = "us-central1"
  zone       = "us-central1-b"
  name       = "research-slurm"
  subnetwork = "projects/acme-ml/regions/us-central1/subnetworks/ml-nodes"
  disk_type  = "pd-balanced"
  key_reader = "serviceAccount:ml-nodes@acme-ml.iam.gserviceaccount.com"
}

module "controller" {
  source = "../../slurm-host"

  project         = "acme-ml"
  zone            = "us-central1-b"
  name            = "research-controller"
  machine_type    = "n2-standard-8"
  subnetwork      = "projects/acme-ml/regions/us-central1/subnetworks/ml-nodes"
  service_account = "ml-nodes@acme-ml.iam.gserviceaccount.com"
  address         = module.state.address
  state_disk      = { source = module.state.disk }

  boot_disk = {
    image = "projects/acme-ml/global/images/family/slurm"
    type  = "pd-balanced"
  }
}
