output "policies" {
  description = "Each alert policy's resource name."
  value       = { for key, policy in google_monitoring_alert_policy.this : key => policy.name }
}

output "email_channels" {
  description = "Each new notification channel's resource name, by email address."
  value       = { for email, channel in google_monitoring_notification_channel.email : email => channel.name }
}
