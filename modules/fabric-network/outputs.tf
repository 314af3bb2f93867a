output "network_id" {
  description = "The VPC, as projects/PROJECT/global/networks/NAME."
  value       = google_compute_network.this.id
}

output "subnetwork_ids" {
  description = "The subnets that this module made, by name."
  value       = local.subnet_ids
}
