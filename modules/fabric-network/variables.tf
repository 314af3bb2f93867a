variable "project" {
  description = "The project ID."
  type        = string
}

variable "region" {
  description = "The region of the subnets."
  type        = string
}

variable "name" {
  description = "The VPC's name."
  type        = string

  validation {
    condition     = can(regex("^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$", var.name))
    error_message = "`name` must have up to 63 lower-case letters, digits and hyphens, start with a letter and not end with a hyphen."
  }
}

variable "mtu" {
  description = "The VPC's MTU, in bytes."
  type        = number
  default     = 8896

  validation {
    condition     = try(var.mtu >= 1300 && var.mtu <= 8896, true)
    error_message = "`mtu` must be from 1300 to 8896."
  }
}

variable "network_profile" {
  description = "The name of an RDMA network profile, such as us-central1-b-vpc-roce. Null makes an ordinary VPC."
  type        = string
  default     = null
}

variable "subnets" {
  description = "IPv4 ranges by subnet name. Leave it empty if the network profile creates its own subnet."
  type        = map(string)
  default     = {}

  validation {
    condition     = alltrue([for cidr in var.subnets : can(cidrnetmask(cidr))])
    error_message = "`subnets` must hold IPv4 ranges, such as 10.1.0.0/20."
  }
}

variable "firewall_names" {
  description = "The names of the firewall rules that let nodes reach each other. `internal_ipv6` is created only with `ipv6`."
  type = object({
    internal      = string
    internal_ipv6 = string
  })
  default = null

  validation {
    condition     = (var.firewall_names == null) != (var.network_profile == null)
    error_message = "`firewall_names` is required for an ordinary VPC, and must be null with `network_profile`."
  }
}

variable "ipv6" {
  description = "Whether the subnets also get internal IPv6 ranges."
  type        = bool
  default     = false

  validation {
    condition     = !var.ipv6 || var.network_profile == null
    error_message = "`ipv6` must be false with `network_profile`."
  }
}

variable "shared_with" {
  description = "If `project` is a Shared VPC host: the service project whose GKE nodes use this VPC, and the names of the subnets that they use."
  type = object({
    project = string
    subnets = set(string)
  })
  default = null
}

variable "generation" {
  description = "Changing this text replaces the VPC and all that is in it. Unless it has the value of the first apply, the last six characters of each name are changed. A replacement can then be created before the original is deleted, which Terraform does for anything that an instance template depends on."
  type        = string
  default     = null
}

variable "keep_names" {
  description = "Whether a new `generation` keeps the same names. GKE's Network objects refer to the VPC and its subnets by name."
  type        = bool
  default     = false
}
