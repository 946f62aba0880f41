"""Terraform's state file, format 4, both ways. What only tfnb needs goes in fields that Terraform ignores."""

from tfnb.statefile.read import read_snapshot, snapshot_from_json
from tfnb.statefile.write import snapshot_to_json

__all__ = ["read_snapshot", "snapshot_from_json", "snapshot_to_json"]
