# A repository in the same region as the nodes that pull from it.

module "images" {
  source = "../../image-repository"

  project = "acme-ml"
  region  = "us-central1"
  name    = "training-images"
}
