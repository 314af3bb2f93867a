variable "project" {
  description = "The project ID."
  type        = string
}

variable "name" {
  description = "The name of the request, and of the reservation that it becomes."
  type        = string

  validation {
    condition     = can(regex("^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$", var.name))
    error_message = "`name` must have up to 63 lower-case letters, digits and hyphens, start with a letter and not end with a hyphen."
  }
}

variable "calendar_mode" {
  description = "Whether to request the reservation in calendar mode."
  type        = bool
}

variable "window" {
  description = "When the reservation starts and ends."
  type = object({
    start = string
    end   = string
  })

  validation {
    condition     = try(timecmp(var.window.start, var.window.end) <= 0, false)
    error_message = "`window` must have a start and then an end, in RFC 3339 form such as 2027-03-01T00:00:00Z."
  }
}

variable "dense" {
  description = "Whether the machines are placed close together."
  type        = bool
  default     = true
}

variable "grouped_maintenance" {
  description = "Whether all the machines have maintenance at the same time. Null follows `dense`."
  type        = bool
  default     = null
}

variable "nodes" {
  description = "How many machines to reserve. Not used with `tpu`."
  type        = number
  default     = null

  validation {
    condition     = var.machine == null || coalesce(var.nodes, 0) >= 1
    error_message = "`nodes` must be at least 1 with `machine`."
  }
}

variable "machine" {
  description = "The machine type to reserve. Outside calendar mode, also give the GPUs and local SSDs that come with that type."
  type = object({
    type          = string
    gpu_type      = optional(string)
    gpus          = optional(number, 0)
    local_ssds    = optional(number, 0)
    local_ssd_gib = optional(number, 375)
  })
  default = null
}

variable "tpu" {
  description = "The TPU chips to reserve, in place of `machine` and `nodes`."
  type = object({
    vm_family        = string
    chips            = number
    accelerator_type = optional(string)
    workload_type    = optional(string)
  })
  default = null

  validation {
    condition     = (var.tpu == null) != (var.machine == null)
    error_message = "`tpu` or `machine` is required, but not both."
  }

  validation {
    condition     = alltrue([for tpu in var.tpu[*] : contains(["BATCH", "SERVING", "UNSPECIFIED"], coalesce(tpu.workload_type, "UNSPECIFIED"))])
    error_message = "`tpu.workload_type` must be BATCH, SERVING or UNSPECIFIED."
  }
}
