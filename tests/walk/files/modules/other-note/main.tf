resource "terraform_data" "other_note" {}
