output "network_id" {
  description = "The VPC, as projects/PROJECT/global/networks/NAME."
  value       = google_compute_network.this.id
}

output "subnetwork_ids" {
  description = "The IDs of `subnets` by name, once the firewall rules and Shared VPC grants exist."
  value       = local.subnet_ids
  depends_on = [
    google_compute_firewall.internal,
    google_compute_firewall.internal_ipv6,
    google_compute_subnetwork_iam_member.agents,
  ]
}

output "additional_networks" {
  description = "One NIC for each of `subnets`, in name order, as the gke-node-pool module takes them. Waits like `subnetwork_ids`."
  value       = [for subnet in google_compute_subnetwork.this : { network = google_compute_network.this.name, subnetwork = subnet.name }]
  depends_on = [
    google_compute_firewall.internal,
    google_compute_firewall.internal_ipv6,
    google_compute_subnetwork_iam_member.agents,
  ]
}

output "network_name" {
  description = "The VPC's name."
  value       = google_compute_network.this.name
}

output "subnetwork_names" {
  description = "Each subnet's name, by its key in `subnets`. Unlike the IDs, these are known while planning."
  value       = { for key, subnet in google_compute_subnetwork.this : key => subnet.name }
}
