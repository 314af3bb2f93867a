output "id" {
  description = "The request, as projects/PROJECT/zones/ZONE/futureReservations/NAME."
  value       = google_compute_future_reservation.this.id
}

output "name" {
  description = "The name of the reservation that the request becomes."
  value       = google_compute_future_reservation.this.reservation_name
}
