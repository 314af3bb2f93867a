# A bucket for checkpoints, which Terraform refuses to delete.

module "checkpoints" {
  source = "../../bucket"

  project  = "acme-ml"
  name     = "acme-ml-checkpoints"
  location = "us-central1"
  labels   = { team = "research" }
}
