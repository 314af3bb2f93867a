# Requests two flex-start VMs together, for one day. Change `run` to request them again.

module "workers" {
  source = "../../instance-group"

  project         = "acme-ml"
  region          = "us-central1"
  zone            = "us-central1-b"
  name            = "workers"
  nodes           = 2
  service_account = "ml-nodes@acme-ml.iam.gserviceaccount.com"

  machine  = { type = "g2-standard-12" }
  creation = { mode = "request", run = "1" }
  repair   = false

  boot_disk = {
    image   = "projects/ubuntu-os-cloud/global/images/family/ubuntu-2204-lts"
    size_gb = 200
  }
  nics = [{
    subnetwork = "projects/acme-ml/regions/us-central1/subnetworks/ml-nodes"
    type       = "GVNIC"
  }]
  scheduling = {
    provisioning_model = "FLEX_START"
    automatic_restart  = false
    termination_action = "DELETE"
    max_run_seconds    = 86400
  }
}
