"""Expanding a configuration: its instances, without asking what will happen to them."""

from __future__ import annotations

from tfnb.config.model import Configuration
from tfnb.engine.cells import DONE
from tfnb.engine.order import order_changes
from tfnb.engine.plan import walk_for_plan
from tfnb.engine.plan_record import ExpansionRecord
from tfnb.engine.records import Options
from tfnb.engine.resources import InstanceCell, ResourceCell
from tfnb.engine.selection import selected_cells
from tfnb.graphs.operations import Operation


def make_expansion(configuration: Configuration, options: Options) -> ExpansionRecord:
    """count may depend on any planned value, so this is a plan walk. Only errors that hide instances are raised."""
    walk = walk_for_plan(configuration, options)
    calls = [address for address, node in walk.graph.waits.nodes.items() if node.kind == "module"]
    blocks = [address for address, resource in walk.graph.resources() if resource.mode != "ephemeral"]
    key_cells = [cell for address in (*calls, *blocks) for cell in walk.cells_of(address)]
    keys_known = walk.settle_all(key_cells)
    cells = selected_cells(walk)
    if not keys_known or (options.rules.per_instance and any(cell.status != DONE for cell in cells)):
        walk.raise_errors()
    instances: dict[str, list[InstanceCell]] = {block: [] for block in blocks}
    for cell in key_cells:
        if isinstance(cell, ResourceCell):
            instances[cell.block.address] += map(cell.instance, cell.value.keys)
    as_if_new = [
        Operation(cell.name, cell.name, cell.address, block, "", span=cell.span)
        for block, its_cells in instances.items()
        for cell in its_cells
    ]
    graph = order_changes(walk, cells, as_if_new)
    graph.level = "instances"
    return ExpansionRecord(
        walk.graph, {block: [cell.name for cell in found] for block, found in instances.items()}, graph
    )
