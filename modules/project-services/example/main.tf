# The repository is created only after its API is enabled.

module "apis" {
  source = "../../project-services"

  project  = "acme-ml"
  services = ["artifactregistry.googleapis.com", "container.googleapis.com"]
}

module "images" {
  source = "../../image-repository"

  project = module.apis.project
  region  = "us-central1"
  name    = "training-images"
}
