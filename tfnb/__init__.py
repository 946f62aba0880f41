"""See what Terraform will do with a configuration, and why."""
