output "release" {
  description = "The Helm release's name."
  value       = helm_release.this.name
}

output "namespace" {
  description = "The release's namespace, once the chart is installed."
  value       = helm_release.this.namespace
}
