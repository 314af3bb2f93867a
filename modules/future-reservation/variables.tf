variable "project" {
  description = "The project ID."
  type        = string
}

variable "name" {
  description = "The name of the request, and of the reservation that it becomes."
  type        = string
}

variable "calendar_mode" {
  description = "Whether this is a calendar-mode request."
  type        = bool
}

variable "window" {
  description = "When the reservation starts and ends, in RFC 3339 form."
  type = object({
    start = string
    end   = string
  })
}

variable "dense" {
  description = "Whether the machines sit close together."
  type        = bool
  default     = true
}

variable "grouped_maintenance" {
  description = "Whether the machines are maintained at the same time. By default, if they are dense."
  type        = bool
  default     = null
}

variable "nodes" {
  description = "How many machines it holds. Not for TPUs."
  type        = number
  default     = null
}

variable "machine" {
  description = "The machine type, and outside calendar mode the GPUs and local SSDs that it always has. Not for TPUs."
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
  description = "The TPU chips that it holds."
  type = object({
    vm_family        = string
    chips            = number
    accelerator_type = optional(string)
    workload_type    = optional(string)
  })
  default = null

  validation {
    condition     = (var.tpu == null) != (var.machine == null)
    error_message = "Give either machine or tpu."
  }
}
