output "id" {
  description = "The reservation, as projects/PROJECT/zones/ZONE/reservations/NAME."
  value       = google_compute_reservation.this.id
}

output "name" {
  description = "The reservation's name, as the gke-node-pool and instance-group modules take it."
  value       = google_compute_reservation.this.name
}
