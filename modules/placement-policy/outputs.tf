output "self_link" {
  description = "The policy's URL, as an instance template takes it."
  value       = google_compute_resource_policy.this.self_link
}

output "name" {
  description = "The policy's name, as GKE takes it."
  value       = google_compute_resource_policy.this.name
}
