# A VPC for a GKE cluster, with a secondary range for Pods.

module "network" {
  source = "../../primary-network"

  project = "acme-ml"
  region  = "us-central1"
  name    = "ml"

  subnet = {
    name             = "ml-nodes"
    cidr             = "10.0.0.0/20"
    secondary_ranges = { pods = "10.32.0.0/12" }
  }
  firewall_names = {
    internal      = "ml-internal"
    internal_ipv6 = "ml-internal-v6"
    iap_ssh       = "ml-iap-ssh"
  }
}
