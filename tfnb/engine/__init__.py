"""Evaluating a configuration: expand, plan and apply."""
