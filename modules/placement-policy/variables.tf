variable "project" {
  description = "The project ID."
  type        = string
}

variable "region" {
  description = "The region of the machines."
  type        = string
}

variable "name" {
  description = "The policy's name."
  type        = string

  validation {
    condition     = can(regex("^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$", var.name))
    error_message = "`name` must have up to 63 lower-case letters, digits and hyphens, start with a letter and not end with a hyphen."
  }
}
