output "recorded" {
  description = "The recorded settings of each entry of `protected`."
  value       = { for key, record in terraform_data.protected : key => record.input }
}
