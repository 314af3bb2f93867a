output "id" {
  description = "The endpoint, as projects/PROJECT/locations/REGION/endpoints/ID."
  value       = google_vertex_ai_endpoint_with_model_garden_deployment.this.id
}

output "endpoint_id" {
  description = "The last part of `id`."
  value       = google_vertex_ai_endpoint_with_model_garden_deployment.this.endpoint
}

output "deployed_model_id" {
  description = "The ID of the model's deployment on the endpoint."
  value       = google_vertex_ai_endpoint_with_model_garden_deployment.this.deployed_model_id
}
