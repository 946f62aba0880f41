"""Fixes. Each module proposes edits of one kind, and `trial` keeps only those that work."""
