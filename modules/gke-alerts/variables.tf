variable "project" {
  description = "The project ID."
  type        = string
}

variable "name" {
  description = "The prefix of every display name, such as the cluster's name."
  type        = string
}

variable "labels" {
  description = "Labels for the alert policies and channels."
  type        = map(string)
  default     = {}

  validation {
    condition = alltrue([
      for key, value in coalesce(var.labels, {}) :
      can(regex("^[a-z[:^ascii:]][-_a-z0-9[:^ascii:]]{0,62}$", key)) && can(regex("^[-_a-z0-9[:^ascii:]]{0,63}$", coalesce(value, "-")))
    ])
    error_message = "`labels` must have keys and values of up to 63 lower-case letters, digits, `_` and `-`, and each key must start with a letter."
  }
}

variable "alerts" {
  description = "Alerts by name. Each fires when its PromQL `query` has held for `seconds`, and shows `advice` as Markdown."
  type = map(object({
    title   = string
    query   = string
    seconds = number
    advice  = string
  }))

  validation {
    condition     = alltrue([for alert in var.alerts : alert.seconds >= 0])
    error_message = "`alerts.*.seconds` must not be negative."
  }
}

variable "emails" {
  description = "Email addresses to notify. Each gets a new notification channel."
  type        = set(string)
  default     = []
}

variable "channels" {
  description = "Existing notification channels to notify."
  type        = set(string)
  default     = []

  validation {
    condition     = alltrue([for channel in var.channels : can(regex("^projects/[^/]+/notificationChannels/[^/]+$", channel))])
    error_message = "`channels` must hold names like projects/PROJECT/notificationChannels/NUMBER."
  }
}
