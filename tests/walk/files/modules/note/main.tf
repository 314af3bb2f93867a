variable "text" {
  type    = string
  default = "a"
}

resource "terraform_data" "note" {
  input = var.text
}
