output "release" {
  description = "The Helm release's name."
  value       = helm_release.this.name
}

output "namespace" {
  description = "The release's namespace, once the objects are installed."
  value       = helm_release.this.namespace
}
