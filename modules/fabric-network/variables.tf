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
}

variable "mtu" {
  description = "The VPC's MTU."
  type        = number
  default     = 8896
}

variable "network_profile" {
  description = "An RDMA network profile, such as us-central1-b-vpc-roce."
  type        = string
  default     = null
}

variable "subnets" {
  description = "IPv4 ranges by subnet name. Empty where the profile creates the subnet."
  type        = map(string)
  default     = {}
}

variable "firewall_names" {
  description = "The names of the rules that let nodes reach each other."
  type = object({
    internal      = string
    internal_ipv6 = string
  })
  default = null

  validation {
    condition     = (var.firewall_names == null) != (var.network_profile == null)
    error_message = "An ordinary VPC needs firewall rules, and an RDMA VPC takes none."
  }
}

variable "ipv6" {
  description = "Whether the subnets also get internal IPv6 ranges."
  type        = bool
  default     = false
}

variable "shared_with" {
  description = "Where `project` is a Shared VPC host: the service project whose GKE nodes attach, and to which subnets."
  type = object({
    project = string
    subnets = set(string)
  })
  default = null
}
