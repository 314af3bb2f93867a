# A private Cloud Storage bucket for use with Cloud Storage FUSE.

resource "google_storage_bucket" "this" {
  project                     = var.project
  name                        = var.name
  location                    = upper(var.location)
  labels                      = var.labels
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  deletion_policy             = var.keep ? "PREVENT" : "DELETE"
  force_destroy               = !var.keep

  # Makes folder renames atomic. Training jobs commit a checkpoint by renaming its folder.
  hierarchical_namespace {
    enabled = true
  }
}
