output "uri" {
  description = "The prefix of its images' names: push to URI/IMAGE:TAG."
  value       = google_artifact_registry_repository.this.registry_uri
}

output "id" {
  description = "The repository, as projects/PROJECT/locations/REGION/repositories/NAME."
  value       = google_artifact_registry_repository.this.id
}
