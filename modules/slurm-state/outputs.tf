output "disk" {
  description = "The URL of the disk for job state and accounting data."
  value       = google_compute_disk.state.self_link
}

output "address" {
  description = "The controller's IP address."
  value       = google_compute_address.controller.address
}

output "key" {
  description = "The name of the secret version that holds slurm.key, once `key_reader` may read it."
  value       = google_secret_manager_secret_version.key.name
  depends_on  = [google_secret_manager_secret_iam_member.reader]
}
