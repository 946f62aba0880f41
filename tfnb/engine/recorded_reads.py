"""The per-instance engine: what an instance waits for is what it really read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Any

from tfnb import dag
from tfnb.addresses import without_keys
from tfnb.engine.cells import Cell
from tfnb.engine.cycles import cell_node
from tfnb.engine.modules import CallCell, OpenCell
from tfnb.engine.resources import AllInstances, InstanceCell, ResourceCell
from tfnb.errors import Span
from tfnb.graphs.blocks import BlockGraph
from tfnb.graphs.model import Edge, Rule, Waits
from tfnb.graphs.operations import Operation, unchanged_name

_LISTED_SINGLY = 32  # a longer list of dependencies names a whole block in place of all of its instances
_LONGEST_LIST = 256


def order_by_reads(graph: BlockGraph, cells: Collection[Cell[Any]], operations: Iterable[Operation]) -> Waits:
    order = Waits(graph.waits.rules, "operations")
    running = {operation.instance: operation for operation in operations}
    names = {}
    for cell in _worth_a_node(cells):
        node = cell_node(cell)
        if isinstance(cell, InstanceCell):
            node = node._replace(address=unchanged_name(cell.name), kind="unchanged", block=cell.owner.block.address)
            node = running[cell.name].node() if cell.name in running else node
        elif isinstance(cell, ResourceCell | AllInstances):
            node = node._replace(block=(cell if isinstance(cell, ResourceCell) else cell.owner).block.address)
        order.add(node)
        names[cell] = node.address
    for cell, name in names.items():
        reads = [(read, at) for read, at in cell.reads.items() if read in names]
        order.edges_from[name] = [
            Edge(name, names[read], _rule(cell, read, at), graph.as_written(at)) for read, at in reads
        ]
    return order


def _worth_a_node(cells: Collection[Cell[Any]]) -> list[Cell[Any]]:
    """A value with no instance behind it makes nothing wait, and apply works it out when it is read."""
    waiting: set[Cell[Any]] = set()
    for cell in dag.dependencies_first(cells, lambda cell: cell.reads):
        if isinstance(cell, InstanceCell) or not waiting.isdisjoint(cell.reads):
            waiting.add(cell)
    return [cell for cell in cells if cell in waiting or _is_an_end(cell)]


def _is_an_end(cell: Cell[Any]) -> bool:
    """Nothing need read it for it to matter."""
    return not cell.module.parent or cell.kind in ("output", "validation", "check")


def _rule(cell: Cell[Any], read: Cell[Any], at: Span | None) -> Rule:
    if read.kind == "provider":
        return Rule.PROVIDER
    if isinstance(cell, InstanceCell) and read is cell.owner:
        return Rule.OWN_BLOCK
    if isinstance(read, OpenCell) or (isinstance(read, CallCell) and read.module is cell.module.parent):
        return Rule.MODULE_EXPAND
    return Rule.MEMBER if at is None and cell.kind in ("junction", "close") else Rule.READ


def instance_dependencies(cells: Collection[Cell[Any]], may_widen: bool) -> dict[str, tuple[str, ...]]:
    """For each instance, the nearest managed instances that it read. State keeps these, to order destroys.

    With `may_widen`, a very long list names blocks instead, so that it is not stored again for each of many readers.
    """
    sizes = Counter(cell.owner.block.address for cell in cells if isinstance(cell, InstanceCell))
    stands_for: dict[Cell[Any], tuple[str, ...]] = {}
    found = {}
    for cell in dag.dependencies_first(cells, lambda cell: cell.reads):
        if isinstance(cell, AllInstances) and cell.owner.block.resource.mode == "managed":
            stands_for[cell] = (cell.owner.address,)
            continue
        stands_for[cell] = _union([stands_for[read] for read in cell.reads], sizes)
        if may_widen and len(stands_for[cell]) > _LONGEST_LIST:
            stands_for[cell] = tuple(dict.fromkeys(map(without_keys, stands_for[cell])))
        if isinstance(cell, InstanceCell):
            found[cell.name] = stands_for[cell]
            if cell.kind == "resource":
                stands_for[cell] = (cell.name,)
    return found


def _union(lists: list[tuple[str, ...]], sizes: Counter[str]) -> tuple[str, ...]:
    lists = [names for names in lists if names]
    if len(lists) <= 1:
        return lists[0] if lists else ()
    names = sorted({name for names in lists for name in names})
    if len(names) <= _LISTED_SINGLY:
        return tuple(names)
    blocks = [without_keys(name) for name in names]
    whole = {block for block, count in Counter(blocks).items() if count == sizes[block]}
    return tuple(dict.fromkeys(block if block in whole else name for name, block in zip(names, blocks, strict=True)))
