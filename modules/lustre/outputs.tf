output "id" {
  description = "The instance, as projects/PROJECT/locations/ZONE/instances/NAME."
  value       = google_lustre_instance.this.id
}

output "address" {
  description = "The IP address to mount."
  value       = split("@", google_lustre_instance.this.mount_point)[0]
}

output "mount_source" {
  description = "What to give `mount -t lustre`, as ADDRESS@tcp:/SHARE."
  value       = google_lustre_instance.this.mount_point
}
