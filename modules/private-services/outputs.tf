output "network_id" {
  description = "The VPC's ID, once it is peered. Pass this to the filestore and lustre modules."
  value       = var.network_id
  depends_on  = [google_service_networking_connection.this, google_compute_firewall.callbacks]
}

output "range_name" {
  description = "The name of the reserved range, once the VPC is peered."
  value       = google_compute_global_address.this.name
  depends_on  = [google_service_networking_connection.this]
}
