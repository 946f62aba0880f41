"""Objects in the state that the configuration no longer declares."""

from __future__ import annotations

from collections.abc import Container

from tfnb.addresses import Address, ModulePath
from tfnb.config.model import Resource
from tfnb.engine.moves import removal_of
from tfnb.engine.records import DELETE, FORGET, PlannedChange
from tfnb.graphs.blocks import BlockGraph
from tfnb.state import StoredObject


def deletion(name: str, item: StoredObject, resource: Resource | None) -> PlannedChange:
    span = resource.span if resource else None
    return PlannedChange(name, item.address, DELETE, item.value, None, item.provider, span, deposed=item.deposed)


def plan_orphan(
    graph: BlockGraph, name: str, item: StoredObject, modules: Container[ModulePath], moved: bool
) -> PlannedChange:
    """`modules` has the module instances in which the block now stands."""
    resource = graph.resource(item.address.block)
    change = deletion(name, item, resource)
    removal = None if resource else removal_of(graph, item.address)
    if removal:
        change.span, change.actions = removal.span, DELETE if removal.destroy else FORGET
    if not item.deposed:
        change.reason = _reason(item.address, resource, modules, moved)
    return change


def _reason(address: Address, resource: Resource | None, modules: Container[ModulePath], moved: bool) -> str:
    if resource is None:
        return "delete_because_no_move_target" if moved else "delete_because_no_resource_config"
    if address.module not in modules:
        return "delete_because_no_module"
    if resource.count and isinstance(address.key, int):
        return "delete_because_count_index"
    if resource.for_each and isinstance(address.key, str):
        return "delete_because_each_key"
    return "delete_because_wrong_repetition"
