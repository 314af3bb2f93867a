variable "project" {
  description = "The project ID."
  type        = string
}

variable "zone" {
  description = "The zone of the machines."
  type        = string
}

variable "name" {
  description = "The reservation's name."
  type        = string

  validation {
    condition     = can(regex("^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$", var.name))
    error_message = "`name` must have up to 63 lower-case letters, digits and hyphens, start with a letter and not end with a hyphen."
  }
}

variable "nodes" {
  description = "How many machines to reserve."
  type        = number

  validation {
    condition     = var.nodes >= 1
    error_message = "`nodes` must be at least 1."
  }
}

variable "machine" {
  description = "The machine type to reserve, with the GPUs and local SSDs that come with that type."
  type = object({
    type          = string
    gpu_type      = optional(string)
    gpus          = optional(number, 0)
    local_ssds    = optional(number, 0)
    local_ssd_gib = optional(number, 375)
  })
}
