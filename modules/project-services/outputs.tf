output "services" {
  description = "The enabled APIs."
  value       = keys(google_project_service.this)
}

output "project" {
  description = "The project ID, once the APIs are enabled. Pass this to whatever needs them."
  value       = var.project
  depends_on  = [google_project_service.this]
}
