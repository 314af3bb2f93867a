variable "project" {
  description = "The project ID."
  type        = string
}

variable "region" {
  description = "The region of the subnet and its NAT."
  type        = string
}

variable "name" {
  description = "The VPC's name, also given to its router and NAT."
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

variable "subnet" {
  description = "The nodes' subnet. `secondary_ranges` maps names to ranges, such as those for GKE's Pods and Services."
  type = object({
    name             = string
    cidr             = string
    secondary_ranges = optional(map(string), {})
  })

  validation {
    condition     = alltrue([for name in concat([var.subnet.name], keys(var.subnet.secondary_ranges)) : can(regex("^[a-z]([-a-z0-9]{0,61}[a-z0-9])?$", name))])
    error_message = "`subnet.name` and the keys of `secondary_ranges` must have up to 63 lower-case letters, digits and hyphens, start with a letter and not end with a hyphen."
  }

  validation {
    condition     = alltrue([for cidr in concat([var.subnet.cidr], values(var.subnet.secondary_ranges)) : can(cidrnetmask(cidr))])
    error_message = "`subnet.cidr` and the values of `secondary_ranges` must be IPv4 ranges, such as 10.0.0.0/20."
  }
}

variable "firewall_names" {
  description = "The names of the firewall rules for traffic between nodes and for SSH. `internal_ipv6` is created only with `ipv6`."
  type = object({
    internal      = string
    internal_ipv6 = string
    iap_ssh       = string
  })
}

variable "ipv6" {
  description = "Whether the subnet also gets an internal IPv6 range."
  type        = bool
  default     = false
}

variable "generation" {
  description = "Changing this text replaces the VPC and all that is in it. While it is set, changing `subnet.secondary_ranges` replaces the subnet. Unless it has the value of the first apply, the last six characters of each name are changed. A replacement can then be created before the original is deleted, which Terraform does for anything that an instance template depends on."
  type        = string
  default     = null
}
