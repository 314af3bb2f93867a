output "name" {
  description = "The node pool's name."
  value       = google_container_node_pool.this.name
}

output "id" {
  description = "The node pool, as projects/PROJECT/locations/REGION/clusters/CLUSTER/nodePools/NAME."
  value       = google_container_node_pool.this.id
}

output "node_selector" {
  description = "The `nodeSelector` that schedules a Pod on this pool."
  value       = { "cloud.google.com/gke-nodepool" = google_container_node_pool.this.name }
}

output "instance_group_urls" {
  description = "The URLs of the managed instance groups that hold the nodes."
  value       = google_container_node_pool.this.instance_group_urls
}
