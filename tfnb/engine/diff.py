"""What happens to a managed instance that the configuration declares: create, update, replace or nothing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from tfnb.config.model import Lifecycle
from tfnb.engine.records import (
    CREATE,
    CREATE_THEN_DELETE,
    DELETE_THEN_CREATE,
    NO_OP,
    UPDATE,
    PlannedChange,
    Trigger,
)
from tfnb.engine.resources import InstanceCell
from tfnb.lang.values import (
    ListValue,
    Mapping,
    MapValue,
    Null,
    ObjectValue,
    Sensitive,
    TupleValue,
    Value,
    mark,
    unmark,
)
from tfnb.providers.model import Planned, Request, ResourceModel
from tfnb.state import StoredObject


def decide(
    cell: InstanceCell, config: ObjectValue, prior: StoredObject | None, requested: bool, trigger: Trigger | None
) -> PlannedChange:
    block, request = cell.owner.block, cell.request()
    model, lifecycle = block.managed, block.resource.lifecycle
    change = PlannedChange(cell.name, cell.address, CREATE, None, None, block.provider, cell.span)
    if prior and not (cell.module.walk.options.refresh and model.has_vanished(prior.value, request)):
        planned = plan_update(model, lifecycle, prior.value, config, request)
        change.before, change.after = prior.value, planned.value
        change.changed, change.forces_replacement = planned.changed, planned.forces_replacement
        change.reason, change.cause = _replacement_reason(prior, planned, requested, trigger), trigger
        if change.reason is None:
            change.actions = UPDATE if planned.changed else NO_OP
            return change
        change.actions = CREATE_THEN_DELETE if block.create_first else DELETE_THEN_CREATE
    elif trigger:  # Terraform gives this reason even when there is nothing to replace
        change.reason = "replace_by_triggers"
    change.after = model.plan_create(config, request)  # a new object gets the configured value, ignored or not
    return change


def _replacement_reason(prior: StoredObject, planned: Planned, requested: bool, trigger: Trigger | None) -> str | None:
    if trigger:
        return "replace_by_triggers"
    if prior.tainted:
        return "replace_because_tainted"
    if requested:
        return "replace_by_request"
    return "replace_because_cannot_update" if planned.forces_replacement else None


def plan_update(
    model: ResourceModel, lifecycle: Lifecycle, prior: ObjectValue, config: ObjectValue, request: Request
) -> Planned:
    """ignore_changes puts the prior value in the configuration's place, before the provider compares them."""
    if lifecycle.ignore_all_changes:
        return Planned(prior)
    kept: Value = config
    for path in lifecycle.ignore_changes:
        kept = _with_prior(kept, prior, path)
    assert isinstance(kept, ObjectValue)
    return model.plan_update(prior, kept, request)


def _with_prior(config: Value, prior: Value, path: Sequence[str | int]) -> Value:
    if not path:
        return prior
    if isinstance(config, Sensitive):
        return mark(_with_prior(config.value, prior, path))
    step, prior = path[0], unmark(prior)
    if isinstance(config, TupleValue | ListValue) and isinstance(prior, TupleValue | ListValue):
        if not isinstance(step, int) or step >= min(len(config.items), len(prior.items)):
            return config
        item = _with_prior(config.items[step], prior.items[step], path[1:])
        return replace(config, items=(*config.items[:step], item, *config.items[step + 1 :]))
    if isinstance(config, Null) and isinstance(prior, MapValue) and step in prior.entries:
        config = MapValue(prior.element_type, {})
    if not isinstance(config, Mapping) or not isinstance(prior, Mapping | Null):
        return config
    return replace(config, entries=_entries_with_prior(config.entries, prior, str(step), path[1:]))


def _entries_with_prior(
    entries: dict[str, Value], prior: Mapping | Null, key: str, rest: Sequence[str | int]
) -> dict[str, Value]:
    """Ignoring a key also ignores its being added or taken away."""
    before = prior.entries.get(key) if isinstance(prior, Mapping) else None
    if before is None:
        return entries if rest else {name: value for name, value in entries.items() if name != key}
    if key not in entries and rest:
        return entries
    return {**entries, key: _with_prior(entries.get(key, before), before, rest)}
