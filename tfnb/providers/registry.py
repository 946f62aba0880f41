"""The types that tfnb has a model of."""

from __future__ import annotations

from tfnb.providers import builtin
from tfnb.providers.base import Data, Resource

COMPLETE_PROVIDERS = frozenset({"null", "terraform"})  # they have no type that is not listed here
EPHEMERAL_TYPES = frozenset({"local_command", "random_bytes", "random_password"})

RESOURCE_TYPES: dict[str, type[Resource]] = {
    "null_resource": builtin.NullResource,
    "terraform_data": builtin.TerraformData,
}
DATA_SOURCES: dict[str, type[Data]] = {
    "null_data_source": builtin.NullDataSource,
    "terraform_remote_state": builtin.RemoteState,
}
