output "network_id" {
  description = "The VPC, as projects/PROJECT/global/networks/NAME."
  value       = google_compute_network.this.id
}

output "subnetwork_id" {
  description = "The subnet, as projects/PROJECT/regions/REGION/subnetworks/NAME, once the NAT and the firewall rules exist."
  value       = google_compute_subnetwork.this.id
  depends_on = [
    google_compute_router_nat.this,
    google_compute_firewall.internal,
    google_compute_firewall.internal_ipv6,
    google_compute_firewall.iap_ssh,
  ]
}

output "network_name" {
  description = "The VPC's name."
  value       = google_compute_network.this.name
}
