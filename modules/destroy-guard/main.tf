# Makes `terraform destroy` fail while planning, before anything is deleted. List what to protect in
# the call's `depends_on`; it can still be edited. To lift the guard, remove the call.

resource "terraform_data" "this" {
  input = var.name

  lifecycle {
    prevent_destroy = true
  }
}
