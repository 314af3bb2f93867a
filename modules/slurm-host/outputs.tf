output "name" {
  description = "The VM's name."
  value       = google_compute_instance.this.name
}

output "id" {
  description = "The VM, as projects/PROJECT/zones/ZONE/instances/NAME."
  value       = google_compute_instance.this.id
}

output "address" {
  description = "The VM's internal IP address."
  value       = google_compute_instance.this.network_interface[0].network_ip
}
