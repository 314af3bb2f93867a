# Pass the outputs to the slurm-host module, as its example shows.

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
