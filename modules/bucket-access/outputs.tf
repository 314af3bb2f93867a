output "bucket" {
  description = "The bucket as the provider stores it, b/NAME, once the role is granted."
  value       = google_storage_bucket_iam_member.this.bucket
}

output "name" {
  description = "The bucket's name, once the role is granted."
  value       = var.bucket
  depends_on  = [google_storage_bucket_iam_member.this]
}
