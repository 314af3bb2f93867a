# After the first apply, a plan that moves the bucket to another region fails and says why.

locals {
  region = "us-central1"
}

module "checkpoints" {
  source = "../../bucket"

  project  = "acme-ml"
  name     = "acme-ml-checkpoints"
  location = local.region
}

module "guard" {
  source = "../../change-guard"

  protected = {
    checkpoints = {
      title     = "the checkpoints bucket"
      lifted_by = "keep = false"
      settings  = { region = local.region }
    }
  }
}
