variable "project" {
  description = "The project ID."
  type        = string
}

variable "region" {
  description = "The region of the machines."
  type        = string
}

variable "name" {
  description = "The policy's name. Google cannot edit a policy, so change the name whenever you change another variable."
  type        = string

  validation {
    condition     = can(regex("^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$", var.name))
    error_message = "`name` must have up to 63 lower-case letters, digits and hyphens, start with a letter and not end with a hyphen."
  }
}

variable "accelerator_topology" {
  description = "The shape of an NVL72 rack (1x72) or of a TPU slice (such as 4x4)."
  type        = string
  default     = null
}

variable "max_topology_distance" {
  description = "The largest part of the data center that the machines may spread over."
  type        = string
  default     = null

  validation {
    condition     = var.max_topology_distance == null || var.accelerator_topology == null
    error_message = "`max_topology_distance` must be null with `accelerator_topology`."
  }

  validation {
    condition     = contains(["SUBBLOCK", "BLOCK", "CLUSTER"], coalesce(var.max_topology_distance, "BLOCK"))
    error_message = "`max_topology_distance` must be SUBBLOCK, BLOCK or CLUSTER."
  }
}
