# A request for a future reservation of VMs or TPUs. Applying it is a purchase that can seldom be
# cancelled, and later edits are ignored. Set the zone in the `google-beta` provider block: before
# version 7.41 the resource has no `zone` argument.

resource "google_compute_future_reservation" "this" {
  provider = google-beta

  project                               = var.project
  name                                  = var.name
  reservation_name                      = var.name
  reservation_mode                      = var.calendar_mode ? "CALENDAR" : "DEFAULT"
  planning_status                       = "SUBMITTED"
  deployment_type                       = var.dense ? "DENSE" : null
  scheduling_type                       = coalesce(var.grouped_maintenance, var.dense) ? "GROUPED" : null
  specific_reservation_required         = true
  auto_delete_auto_created_reservations = true

  time_window {
    start_time = var.window.start
    end_time   = var.window.end
  }

  dynamic "specific_sku_properties" {
    for_each = var.machine[*]
    content {
      total_count = var.nodes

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
  }

  dynamic "aggregate_reservation" {
    for_each = var.tpu[*]
    content {
      vm_family     = var.tpu.vm_family
      workload_type = var.tpu.workload_type

      reserved_resources {
        accelerator {
          accelerator_type  = var.tpu.accelerator_type
          accelerator_count = var.tpu.chips
        }
      }
    }
  }

  lifecycle {
    prevent_destroy = true

    # A submitted request cannot be edited. Google fills in fields that the provider would read as
    # changes, some of which force a replacement.
    ignore_changes = all
  }
}
