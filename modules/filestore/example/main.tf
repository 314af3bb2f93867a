# 1 TiB of NFS. Leave out the first call if the VPC already has private services access.

module "private_services" {
  source = "../../private-services"

  project    = "acme-ml"
  name       = "ml-private-services"
  network_id = "projects/acme-ml/global/networks/ml"
  cidr       = "10.2.0.0/20"
}

module "home" {
  source = "../../filestore"

  project    = "acme-ml"
  zone       = "us-central1-b"
  name       = "home"
  network_id = module.private_services.network_id
  size_gib   = 1024
}
