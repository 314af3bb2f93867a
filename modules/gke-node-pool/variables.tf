variable "project" {
  description = "The project ID."
  type        = string
}

variable "cluster" {
  description = "The cluster, as projects/PROJECT/locations/REGION/clusters/NAME."
  type        = string
}

variable "name" {
  description = "The node pool's name."
  type        = string
}

variable "zone" {
  description = "The one zone of its nodes."
  type        = string
}

variable "size" {
  description = "A fixed size, or autoscaling limits. Multi-host TPU slices need the per-zone form."
  type = object({
    nodes = optional(number)
    autoscaling = optional(object({
      min_nodes = number
      max_nodes = number
      per_zone  = optional(bool, false)
    }))
  })

  validation {
    condition     = (var.size.nodes == null) != (var.size.autoscaling == null)
    error_message = "Give either nodes or autoscaling."
  }
}

variable "machine" {
  description = "The machine type, with the local SSDs that it always has."
  type = object({
    type                 = string
    local_ssds           = optional(number, 0)
    gvnic                = optional(bool, false)
    hugepages_2m         = optional(number)
    secure_boot          = optional(bool, false)
    integrity_monitoring = optional(bool, true)
  })
}

variable "gpu" {
  description = "The GPUs of each node, and the driver that GKE installs."
  type = object({
    type           = string
    count          = number
    driver_version = string
  })
  default = null
}

variable "capacity" {
  description = "How the nodes are bought; on demand by default."
  type = object({
    spot            = optional(bool, false)
    flex_start      = optional(bool, false)
    queued          = optional(bool, false)
    max_run_seconds = optional(number)
    reservation     = optional(string)
    any_reservation = optional(bool, false)
  })
  default = {}

  validation {
    condition     = length([for chosen in [var.capacity.spot, var.capacity.flex_start, var.capacity.reservation != null, var.capacity.any_reservation] : chosen if chosen]) <= 1
    error_message = "Spot, flex-start, a named reservation and any reservation exclude each other."
  }
}

variable "placement" {
  description = "How close together the nodes sit."
  type = object({
    type         = string
    policy_name  = optional(string)
    tpu_topology = optional(string)
  })
  default = null
}

variable "boot_disk" {
  description = "Each node's boot disk."
  type = object({
    type    = optional(string)
    size_gb = number
  })
}

variable "image_type" {
  description = "The node image."
  type        = string
  default     = "COS_CONTAINERD"
}

variable "additional_networks" {
  description = "The VPC and subnet of each NIC after nic0, by name and in order."
  type = list(object({
    network    = string
    subnetwork = string
  }))
  default = []
}

variable "service_account" {
  description = "The address of the nodes' service account."
  type        = string
}

variable "node_labels" {
  description = "Kubernetes labels."
  type        = map(string)
  default     = {}
}

variable "taints" {
  description = "Kubernetes taints."
  type = list(object({
    key    = string
    value  = string
    effect = string
  }))
  default = []
}

variable "management" {
  description = "Repairs and upgrades. Flex-start pools have no use for max_unavailable."
  type = object({
    auto_repair     = optional(bool, true)
    auto_upgrade    = optional(bool, true)
    max_unavailable = optional(number, 1)
  })
  default = {}
}

variable "timeout_minutes" {
  description = "How long an update, which may roll every node, can take."
  type        = number
  default     = 120
}
