variable "project" {
  description = "The project ID."
  type        = string
}

variable "region" {
  description = "The region of the control plane."
  type        = string
}

variable "name" {
  description = "The cluster's name."
  type        = string
}

variable "labels" {
  description = "Cloud labels."
  type        = map(string)
  default     = {}
}

variable "autopilot" {
  description = "Whether GKE creates the nodes, as Pods ask for them."
  type        = bool
  default     = false
}

variable "allow_net_admin" {
  description = "Autopilot: whether Pods may hold NET_ADMIN, as the TCPX and TCPXO sidecars do."
  type        = bool
  default     = false
}

variable "network" {
  description = "The primary VPC and subnet, and the subnet's secondary ranges by name."
  type = object({
    network_id     = string
    subnetwork_id  = string
    pods_range     = string
    services_range = optional(string)
  })
}

variable "multi_networking" {
  description = "Whether Pods get extra NICs through Network objects. False for DRANET."
  type        = bool
  default     = true
}

variable "authorized_networks" {
  description = "Ranges that may reach the public endpoint. Without any, access is by the DNS endpoint."
  type        = set(string)
  default     = []
}

variable "release_channel" {
  description = "RAPID, REGULAR, STABLE, EXTENDED or UNSPECIFIED."
  type        = string
  default     = "REGULAR"
}

variable "min_version" {
  description = "The lowest control-plane version."
  type        = string
  default     = null
}

variable "shielded_nodes" {
  description = "Whether nodes prove their identity. Bare-metal machines cannot."
  type        = bool
  default     = true
}

variable "max_pods_per_node" {
  description = "The default for every pool."
  type        = number
  default     = 110
}

variable "service_account" {
  description = "The address of the nodes' service account."
  type        = string
}

variable "system_pool" {
  description = "The pool that runs the cluster's own Pods. Without zones, GKE picks some of the region's."
  type = object({
    name         = string
    machine_type = string
    zones        = optional(set(string))
    disk_type    = optional(string)
    disk_size_gb = optional(number)
    min_nodes    = optional(number, 2)
    max_nodes    = optional(number, 8)
  })
  default = null

  validation {
    condition     = var.autopilot == (var.system_pool == null)
    error_message = "Standard needs a system pool, and Autopilot takes none."
  }
}

variable "addons" {
  description = "GKE's optional add-ons. The Cloud Storage FUSE and Filestore drivers are always on."
  type = object({
    lustre = optional(bool, false)
    ray    = optional(bool, false)
  })
  default = {}
}

variable "maintenance" {
  description = "The recurring window. From freeze_from, node and minor upgrades wait for the end of support."
  type = object({
    start_time  = string
    end_time    = string
    recurrence  = string
    freeze_from = optional(string)
  })
  default = null
}

variable "deletion_protection" {
  description = "Whether Terraform refuses to delete the cluster."
  type        = bool
  default     = true
}
