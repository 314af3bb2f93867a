# In a Shared VPC's host project, the two agents that make a service project's nodes may use the subnets.

locals {
  agents = {
    gke  = "serviceAccount:service-%s@container-engine-robot.iam.gserviceaccount.com"
    apis = "serviceAccount:%s@cloudservices.gserviceaccount.com"
  }

  # By id where this module makes the subnet, so that a new subnet gets its grants again.
  subnet_ids = { for name, subnet in google_compute_subnetwork.this : name => subnet.id }

  grants = var.shared_with == null ? {} : {
    for pair in setproduct(var.shared_with.subnets, keys(local.agents)) :
    "${pair[0]}/${var.shared_with.project}/${pair[1]}" => { subnet = pair[0], agent = local.agents[pair[1]] }
  }
}

data "google_project" "service" {
  count = var.shared_with == null ? 0 : 1

  project_id = var.shared_with.project
  depends_on = [google_compute_network.this] # so that a first plan reads nothing
}

resource "google_compute_subnetwork_iam_member" "agents" {
  for_each = local.grants

  project    = var.project
  region     = var.region
  subnetwork = lookup(local.subnet_ids, each.value.subnet, each.value.subnet)
  role       = "roles/compute.networkUser"
  member     = format(each.value.agent, data.google_project.service[0].number)

  lifecycle {
    # The number is unknown in any plan that puts off the look-up, but the key names its project.
    ignore_changes = [member]
  }
}
