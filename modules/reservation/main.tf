# An on-demand Compute Engine reservation, which only VMs that name it can use. It is billed from
# the moment it exists, used or not, and Terraform refuses to delete it.

resource "google_compute_reservation" "this" {
  project                       = var.project
  zone                          = var.zone
  name                          = var.name
  specific_reservation_required = true
  deletion_policy               = "PREVENT"

  specific_reservation {
    count = var.nodes

    instance_properties {
      machine_type = var.machine.type

      dynamic "guest_accelerators" {
        for_each = var.machine.gpu_type[*]
        content {
          accelerator_type  = guest_accelerators.value
          accelerator_count = var.machine.gpus
        }
      }

      dynamic "local_ssds" {
        for_each = range(var.machine.local_ssds)
        content {
          interface    = "NVME"
          disk_size_gb = var.machine.local_ssd_gib
        }
      }
    }
  }

  lifecycle {
    # Released capacity may not be available again.
    prevent_destroy = true
  }
}
