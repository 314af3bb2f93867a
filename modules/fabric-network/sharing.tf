# Shared VPC: lets the two service agents that create a service project's GKE nodes use the subnets.

locals {
  agents = {
    gke  = "serviceAccount:service-%s@container-engine-robot.iam.gserviceaccount.com"
    apis = "serviceAccount:%s@cloudservices.gserviceaccount.com"
  }

  # Grants refer to this module's subnets by ID, so that replacing a subnet also replaces its grants.
  subnet_ids = { for name, subnet in google_compute_subnetwork.this : name => subnet.id }

  grants = var.shared_with == null ? {} : {
    for pair in setproduct(var.shared_with.subnets, keys(local.agents)) :
    "${pair[0]}/${var.shared_with.project}/${pair[1]}" => { subnet = pair[0], agent = local.agents[pair[1]] }
  }
}

data "google_project" "service" {
  count = var.shared_with == null ? 0 : 1

  project_id = var.shared_with.project
  depends_on = [google_compute_network.this] # defers the read, so a first plan needs no API call
}

resource "google_compute_subnetwork_iam_member" "agents" {
  for_each = local.grants

  project    = var.project
  region     = var.region
  subnetwork = lookup(local.subnet_ids, each.value.subnet, each.value.subnet)
  role       = "roles/compute.networkUser"
  member     = format(each.value.agent, data.google_project.service[0].number)

  lifecycle {
    # The project number is unknown whenever its read is deferred, which would replace the grant.
    # A different project still gets a new grant, because the project ID is in the key.
    ignore_changes = [member]
  }
}
