# 18,000 GiB of Lustre. Leave out the first call if the VPC already has private services access.

module "private_services" {
  source = "../../private-services"

  project    = "acme-ml"
  name       = "ml-private-services"
  network_id = "projects/acme-ml/global/networks/ml"
  cidr       = "10.2.0.0/20"
}

module "scratch" {
  source = "../../lustre"

  project    = "acme-ml"
  zone       = "us-central1-b"
  name       = "scratch"
  network_id = module.private_services.network_id
  size_gib   = 18000
  throughput = 500
}
