"""A block that refers to itself. The plan graph drops that edge, so it comes to light once there are instances."""

from __future__ import annotations

from tfnb.engine.cycles import cycle_diagnostics
from tfnb.engine.resources import ResourceCell
from tfnb.errors import Diagnostic
from tfnb.graphs.blocks import instance_key
from tfnb.graphs.model import Edge, Node, Rule, Waits
from tfnb.lang.references import body_references


def reject_self_references(cell: ResourceCell) -> bool:
    """Fails the cell if its instances would wait for one another, or for themselves. True when all is well."""
    walk = cell.module.walk
    edges = walk.graph.self_references.get(cell.block.address)
    if not edges or walk.rules.per_instance:
        return True
    problems = cycle_diagnostics(_among_instances(cell, edges)) or _own_arguments(cell)
    if problems:
        walk.cells.fail(cell, tuple(problems))
    return not problems


def _among_instances(cell: ResourceCell, edges: list[Edge]) -> Waits:
    """With no literal key, each instance waits for all. A ring shows the same cycle with far fewer edges."""
    graph = Waits(cell.module.walk.rules, "instances")
    names = {key: cell.instance(key).name for key in cell.value.keys}
    for name in names.values():
        graph.add(Node(name, "resource", cell.span, cell.module.prefix[:-1], cell.block.address))
    ordered = list(names.values())
    for edge in edges:
        key = instance_key(edge)
        if key is not None and key not in names:
            continue
        rule = Rule.WHOLE_BLOCK if key is None and edge.rule is Rule.REFERENCE else edge.rule
        for position, name in enumerate(ordered):
            for target in [ordered[position - 1], *ordered[:2]] if key is None else [names[key]]:
                graph.connect(edge._replace(source=name, target=target, rule=rule))
    return graph


def _own_arguments(cell: ResourceCell) -> list[Diagnostic]:
    """depends_on and provisioners may name their own block. Arguments may not."""
    resource, keys = cell.block.resource, cell.value.keys
    return [
        Diagnostic("Self-referential block", f"{cell.address} cannot be configured from itself.", reference.written)
        for reference in body_references(resource.body)
        if reference.name == resource.local_name and keys and (reference.key is None or reference.key in keys)
    ]
