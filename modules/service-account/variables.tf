variable "project" {
  description = "The project ID."
  type        = string
}

variable "account_id" {
  description = "The part of the email address before the @."
  type        = string

  validation {
    condition     = can(regex("^[a-z][-a-z0-9]{4,28}[a-z0-9]$", var.account_id))
    error_message = "`account_id` must have 6 to 30 lower-case letters, digits and hyphens, start with a letter and not end with a hyphen."
  }
}

variable "display_name" {
  description = "The name that the console shows."
  type        = string

  validation {
    condition     = try(length(var.display_name) <= 100, true)
    error_message = "`display_name` must have at most 100 characters."
  }
}

variable "project_roles" {
  description = "Roles to grant on the project."
  type        = set(string)
  default     = []

  validation {
    condition     = alltrue([for role in var.project_roles : strcontains(role, "roles/")])
    error_message = "`project_roles` must hold full names, such as roles/logging.logWriter."
  }
}
