# Private services access for a VPC, which Filestore and Managed Lustre need. It reserves a range,
# peers the VPC with Google's services and allows TCP from that range.

resource "terraform_data" "first_generation" {
  count = var.generation == null ? 0 : 1

  input = var.generation

  lifecycle {
    ignore_changes = [input]
  }
}

locals {
  renamed = anytrue([for first in terraform_data.first_generation : first.input != var.generation])
  name    = local.renamed ? "${substr(var.name, 0, max(1, length(var.name) - 6))}${substr(sha256("${var.name} ${var.generation}"), 0, 6)}" : var.name
}

resource "google_compute_global_address" "this" {
  project       = var.project
  name          = local.name
  network       = var.network_id
  purpose       = "VPC_PEERING"
  address_type  = "INTERNAL"
  address       = cidrhost(var.cidr, 0)
  prefix_length = tonumber(split("/", var.cidr)[1])
}

resource "google_service_networking_connection" "this" {
  network                 = var.network_id
  service                 = "servicenetworking.googleapis.com"
  reserved_peering_ranges = [google_compute_global_address.this.name]

  # Google cannot delete a connection until days after its last use. Deleting the VPC removes it.
  deletion_policy = "ABANDON"
}

# The servers open connections to their clients: Lustre always, and NFS for file locks.
resource "google_compute_firewall" "callbacks" {
  project       = var.project
  name          = local.name
  network       = var.network_id
  source_ranges = [var.cidr]

  allow {
    protocol = "tcp"
  }
}
