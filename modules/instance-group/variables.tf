variable "project" {
  description = "The project ID."
  type        = string
}

variable "region" {
  description = "The region of the template and the subnets."
  type        = string
}

variable "zone" {
  description = "The zone of the VMs."
  type        = string
}

variable "name" {
  description = "The group's name, which also starts the names of its template and its VMs."
  type        = string

  validation {
    condition     = can(regex("^[a-z][-a-z0-9]{0,51}$", var.name))
    error_message = "A name has up to 52 lower-case letters, digits and hyphens, starting with a letter."
  }
}

variable "nodes" {
  description = "How many VMs."
  type        = number
}

variable "machine" {
  description = "The machine type. Its accelerators and local SSDs come with it."
  type = object({
    type             = string
    threads_per_core = optional(number)
  })
}

variable "boot_disk" {
  description = "Each VM's boot disk. Without a type, Google picks one that the machine takes."
  type = object({
    image   = string
    size_gb = number
    type    = optional(string)
  })
}

variable "nics" {
  description = "Every network interface, nic0 first. None has an external address."
  type = list(object({
    subnetwork = string
    type       = string
    stack_type = optional(string, "IPV4_ONLY")
  }))
}

variable "scheduling" {
  description = "How the VMs are bought, and what happens when they end."
  type = object({
    provisioning_model  = optional(string, "STANDARD")
    automatic_restart   = optional(bool, true)
    on_host_maintenance = optional(string, "TERMINATE")
    termination_action  = optional(string)
    max_run_seconds     = optional(number)
  })
  default = {}

  validation {
    condition     = contains(["STANDARD", "SPOT", "FLEX_START", "RESERVATION_BOUND"], var.scheduling.provisioning_model)
    error_message = "The provisioning model is STANDARD, SPOT, FLEX_START or RESERVATION_BOUND."
  }
}

variable "reservation" {
  description = "The reservation, block or sub-block to consume."
  type        = string
  default     = null
}

variable "any_reservation" {
  description = "Whether the VMs use matching, automatically consumed reservations."
  type        = bool
  default     = false

  validation {
    condition     = !var.any_reservation || var.reservation == null
    error_message = "A named reservation and any reservation exclude each other."
  }
}

variable "placement" {
  description = "The URL of a `workload` policy or of a `compact` placement policy. A change replaces the group."
  type = object({
    kind   = string
    policy = string
  })
  default = null

  validation {
    condition     = alltrue([for placement in var.placement[*] : contains(["workload", "compact"], placement.kind)])
    error_message = "The kind is workload or compact."
  }
}

variable "creation" {
  description = "How VMs are made: `each` as capacity allows, all at once by a queued `request`, or in `bulk` as a TPU slice. A new `run` asks for them again."
  type = object({
    mode = optional(string, "each")
    run  = optional(string, "1")
  })
  default = {}

  validation {
    condition     = contains(["each", "request", "bulk"], var.creation.mode)
    error_message = "The mode is each, request or bulk."
  }
}

variable "repair" {
  description = "Whether the group recreates a VM that has failed. Must be false unless the mode is `each`."
  type        = bool
  default     = true
}

variable "service_account" {
  description = "The address of the account that the VMs run as."
  type        = string
}

variable "labels" {
  description = "Cloud labels for the VMs and their disks."
  type        = map(string)
  default     = {}
}

variable "metadata" {
  description = "Instance metadata. In `bulk` mode a new `startup-script` waits until another edit replaces the group."
  type        = map(string)
  default     = {}
}
