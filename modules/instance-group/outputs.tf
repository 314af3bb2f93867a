output "name" {
  description = "The instance group's name."
  value       = google_compute_instance_group_manager.this.name
}

output "id" {
  description = "The group, as projects/PROJECT/zones/ZONE/instanceGroupManagers/NAME. It waits until the VMs are requested, not until they run."
  value       = google_compute_instance_group_manager.this.id
  depends_on  = [google_compute_resize_request.this]
}

output "instance_group" {
  description = "The URL of the instance group, as a load balancer's backend takes it."
  value       = google_compute_instance_group_manager.this.instance_group
}

output "template" {
  description = "The URL of the current instance template."
  value       = google_compute_region_instance_template.this.self_link
}
