variable "project" {
  description = "The project ID."
  type        = string
}

variable "region" {
  description = "The endpoint's region."
  type        = string
}

variable "name" {
  description = "The display name of the endpoint and its model."
  type        = string
}

variable "model" {
  description = "The model to serve: `model_garden` from Model Garden, or `hugging_face` as OWNER/MODEL."
  type        = object({ model_garden = optional(string), hugging_face = optional(string) })

  validation {
    condition     = (var.model.model_garden == null) != (var.model.hugging_face == null)
    error_message = "`model` must have either `model_garden` or `hugging_face`, but not both."
  }

  validation {
    condition     = alltrue([for name in var.model.model_garden[*] : can(regex("^publishers/[^/]+/models/.+", name))])
    error_message = "`model.model_garden` must be like publishers/PUBLISHER/models/MODEL@VERSION."
  }
}

variable "accept_eula" {
  description = "Whether you accept the model's licence."
  type        = bool
}

variable "machine" {
  description = "The hardware of each replica: one machine, `gpu_nodes` machines, or a TPU slice of `tpu_topology`. `reservation` is projects/PROJECT/zones/ZONE/reservations/NAME."
  type = object({
    type              = string
    accelerator_type  = optional(string)
    accelerator_count = optional(number)
    tpu_topology      = optional(string)
    gpu_nodes         = optional(number)
    reservation       = optional(string)
  })
}

variable "spot" {
  description = "Whether the replicas run on Spot VMs."
  type        = bool
  default     = false
}

variable "min_replicas" {
  description = "The number of replicas that always run."
  type        = number
  default     = 1

  validation {
    condition     = var.min_replicas >= 1
    error_message = "`min_replicas` must be at least 1."
  }
}

variable "max_replicas" {
  description = "The maximum number of replicas under load. Null means `min_replicas`."
  type        = number
  default     = null

  validation {
    condition     = try(var.max_replicas == 0 || var.max_replicas >= var.min_replicas, true)
    error_message = "`max_replicas` must be at least `min_replicas`."
  }
}

variable "deletion_protection" {
  description = "Whether Terraform refuses to delete or replace the endpoint."
  type        = bool
  default     = true
}
