"""A destroy plan: everything in the state, or the targets and all that depended on them."""

from __future__ import annotations

from tfnb import dag
from tfnb.engine.dependencies import Configured, remembered
from tfnb.engine.orphans import deletion
from tfnb.engine.records import Options, PlannedChange
from tfnb.state import Snapshot


def plan_destroy(
    state: Snapshot, options: Options, configured: Configured
) -> tuple[dict[str, PlannedChange], dict[str, str | None]]:
    """The deletes and, for each instance that they take, the one whose delete pulled it in."""
    graph = configured.graph
    instances = {name: str(item.address) for name, item in state.objects.items()}
    taken: dict[str, str | None] = dict.fromkeys(instances.values())
    if options.targets:
        named = [instances[name] for name, item in state.objects.items() if options.is_targeted(item.address)]
        taken = _with_dependents(named, state, configured)
    changes = {}
    for name, item in state.objects.items():
        if instances[name] in taken and item.address.mode == "managed":
            changes[name] = deletion(name, item, graph.resource(item.address.block))
    return changes, taken


def _with_dependents(named: list[str], state: Snapshot, configured: Configured) -> dict[str, str | None]:
    dependencies = remembered(state, (), configured)
    followed: set[str] = set()

    def dependents(instance: str) -> list[str]:
        names = [name for name in dependencies.names[instance] if name not in followed]
        followed.update(names)
        return [other for name in names for other in dependencies.listing.get(name, ())]

    return dag.reachable(named, dependents)
