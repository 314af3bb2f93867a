# Enables APIs in a project. A destroy leaves them enabled, because others in the project may be
# using them.

resource "google_project_service" "this" {
  for_each = var.services

  project            = var.project
  service            = each.key
  disable_on_destroy = false
}
