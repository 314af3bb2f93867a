output "id" {
  description = "The cluster, as projects/PROJECT/locations/REGION/clusters/ID."
  value       = google_hypercomputecluster_cluster.this.id
}

output "login_instances" {
  description = "The login nodes' VMs."
  value       = google_hypercomputecluster_cluster.this.orchestrator[0].slurm[0].login_nodes[0].instances[*].instance
}
