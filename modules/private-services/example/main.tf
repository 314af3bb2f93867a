# Peers an existing VPC. The range must not overlap any of its subnets.

module "private_services" {
  source = "../../private-services"

  project    = "acme-ml"
  name       = "ml-private-services"
  network_id = "projects/acme-ml/global/networks/ml"
  cidr       = "10.2.0.0/20"
}
