"""The Terraform language: from text to syntax, and from syntax to values."""
