variable "project" {
  description = "The project ID."
  type        = string
}

variable "name" {
  description = "The name of the reserved range and of its firewall rule."
  type        = string

  validation {
    condition     = can(regex("^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$", var.name))
    error_message = "`name` must have up to 63 lower-case letters, digits and hyphens, start with a letter and not end with a hyphen."
  }
}

variable "network_id" {
  description = "The VPC to peer with Google's services, as projects/PROJECT/global/networks/NAME."
  type        = string
}

variable "cidr" {
  description = "The range that Filestore and Managed Lustre take their addresses from."
  type        = string

  validation {
    condition     = can(cidrnetmask(var.cidr))
    error_message = "`cidr` must be an IPv4 range, such as 10.2.0.0/20."
  }
}

variable "generation" {
  description = "Text that changes with every edit that replaces the range, and with no other. Unless it has the value of the first apply, the last six characters of each name are changed. A replacement can then be created before the original is deleted, which Terraform does for anything that an instance template depends on."
  type        = string
  default     = null
}
