variable "project" {
  description = "The project ID."
  type        = string
}

variable "services" {
  description = "The APIs to enable, such as compute.googleapis.com."
  type        = set(string)

  validation {
    condition     = alltrue([for service in var.services : strcontains(service, ".")])
    error_message = "`services` must hold full names, such as compute.googleapis.com."
  }
}
