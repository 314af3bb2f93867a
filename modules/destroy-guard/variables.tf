variable "name" {
  description = "A name for what is protected. It appears only in plans and the state."
  type        = string
}
