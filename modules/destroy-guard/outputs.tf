output "name" {
  description = "The name of what is protected."
  value       = terraform_data.this.output
}
