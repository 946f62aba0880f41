"""Where Terraform would go on in silence, tfnb goes on and says so."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping

from tfnb.addresses import Address, without_keys
from tfnb.engine.order import operations
from tfnb.engine.planning import PlanWalk
from tfnb.engine.records import PlannedChange
from tfnb.engine.resources import InstanceCell
from tfnb.errors import Diagnostic, did_you_mean
from tfnb.graphs.blocks import BlockGraph
from tfnb.graphs.model import Waits
from tfnb.graphs.targeting import contains


def never_applied(
    walk: PlanWalk, changes: dict[str, PlannedChange], order: Callable[[], Waits]
) -> Iterator[Diagnostic]:
    """A targeted apply drops the planned operations that no target waits for."""
    if not walk.options.targets or walk.options.destroy:
        return
    steps = [step for step, _ in operations(walk.graph, walk.options.state, changes.values()) if step.action != "no-op"]
    if dropped := [step.name for step in steps if step.name not in order().nodes]:
        more = f" and {len(dropped) - 5} more" if len(dropped) > 5 else ""
        detail = (
            f"No target waits for these, so they are planned but will not be applied: {', '.join(dropped[:5])}{more}."
        )
        yield Diagnostic("Resource targeting is in effect", detail, severity="warning")


def unmatched_addresses(walk: PlanWalk) -> Iterator[Diagnostic]:
    options = walk.options
    if not options.targets and not options.replace:
        return
    known = [cell.address for cell in walk.visited if isinstance(cell, InstanceCell)]
    known += [item.address for item in walk.stored.values()]
    exact = set(known)
    for target in options.targets:
        if target not in exact and not any(contains(target, address) for address in known):
            yield _unmatched("target", target, known, walk)
    for address in options.replace:
        if address not in exact:
            yield _unmatched("replace address", address, known, walk)


def unmatched_durations(graph: BlockGraph, durations: Mapping[str, float]) -> Iterator[Diagnostic]:
    """An instance that is not in this plan is no slip, since one set of durations may serve many plans."""
    blocks = {node.block for node in graph.waits.nodes.values() if node.block}
    known = blocks | {block.split(".")[-2] for block in blocks}
    for name in durations:
        if without_keys(name).removesuffix(" (destroy)") not in known:
            detail = f"No type or block is called that.{did_you_mean(name, sorted(known))}"
            yield Diagnostic(f"The duration of {name} matches nothing", detail, severity="warning")


def _unmatched(what: str, address: Address, known: list[Address], walk: PlanWalk) -> Diagnostic:
    modules = [node.module for node in walk.graph.waits.nodes.values() if node.module]
    choices = {*map(str, known[:2000]), *dict(walk.graph.resources()), *modules} - {str(address)}
    detail = f"No instance has that address.{did_you_mean(str(address), sorted(choices))}"
    return Diagnostic(f"The {what} {address} matches nothing", detail, severity="warning")
