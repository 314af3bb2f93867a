output "email" {
  description = "The account's email address, once its roles are granted."
  value       = google_service_account.this.email
  depends_on  = [google_project_iam_member.this]
}

output "member" {
  description = "The account as an IAM member, serviceAccount:EMAIL."
  value       = google_service_account.this.member
}

output "name" {
  description = "The account as projects/PROJECT/serviceAccounts/EMAIL, for IAM bindings on the account itself."
  value       = google_service_account.this.name
}
