# The RDMA VPC of A4 machines, with a subnet for each of their eight RDMA NICs.

module "rdma" {
  source = "../../fabric-network"

  project         = "acme-ml"
  region          = "us-central1"
  name            = "ml-rdma"
  network_profile = "us-central1-b-vpc-roce"
  subnets         = { for rail in range(8) : "ml-rdma-${rail}" => cidrsubnet("10.1.0.0/17", 3, rail) }
}
