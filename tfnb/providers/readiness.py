"""Providers that cannot work while one of their settings is unknown. Others are taken to tolerate it."""

from __future__ import annotations

from tfnb.errors import error
from tfnb.lang.values import Mapping, ObjectValue, Sequence, Value, first_unknown, unmark
from tfnb.providers.model import UnreadyProvider

# Each of these says where the provider's API is.
_NEEDED = {
    "aws": "region",
    "databricks": "host",
    "helm": "kubernetes.host",
    "kubectl": "host",
    "kubernetes": "host",
    "mysql": "endpoint",
    "postgresql": "host",
    "vault": "address",
}


def unready(provider_type: str, settings: ObjectValue) -> UnreadyProvider | None:
    if provider_type not in _NEEDED:
        return None
    value: Value = settings
    for step in _NEEDED[provider_type].split("."):
        value = unmark(value)
        if isinstance(value, Sequence) and value.items:
            value = unmark(value.items[0])
        if isinstance(value, Mapping):
            value = value.entries.get(step, "")
    unknown = first_unknown(value)
    return UnreadyProvider(_NEEDED[provider_type], unknown) if unknown else None


def check_ready(provider_type: str, settings: ObjectValue) -> None:
    if cause := unready(provider_type, settings):
        summary = (
            "invalid AWS Region: " if provider_type == "aws" else f"The {provider_type} provider is not configured"
        )
        detail = (
            f'The provider\'s "{cause.setting}" is known only after apply. Terraform does not wait for it:'
            " it configures the provider without that setting, and reads this data source during plan."
        )
        raise error(summary, detail, cause=cause)
