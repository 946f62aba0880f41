"""Whose pending changes make a data source wait, when dependencies come from recorded reads."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from tfnb import dag
from tfnb.engine.cells import Cell
from tfnb.engine.modules import AllClosed, CloseCell, OpenCell
from tfnb.engine.records import NO_OP, PendingChange, Route
from tfnb.engine.resources import AllInstances, InstanceCell, ResourceCell
from tfnb.engine.walk import ModuleInstance
from tfnb.errors import Span

Reads = Mapping[Cell[Any], Span | None]


class PendingReads:
    """Finds a pending change among the instances that a data source read or named."""

    def __init__(self, leaving: Callable[[AllInstances | AllClosed | CloseCell], str | None]) -> None:
        self.leaving = leaving  # finds a stored object, in a resource or module, that is no longer declared
        self._named: dict[Cell[Any], str | None] = {}
        self._upstream: dict[Cell[Any], str | None] = {}

    def first(self, cell: InstanceCell, depends_on: Reads) -> PendingChange | None:
        rules, lifecycle = cell.module.walk.rules, cell.owner.block.resource.lifecycle
        conditions = lifecycle.preconditions + lifecycle.postconditions
        return (
            self._among(depends_on, "depends_on", rules.depends_on_defers == "upstream pending")
            or self._among(_enclosing_depends_on(cell.module), "module depends_on", True)
            or self._among(_direct(cell) if rules.reference_defers != "never" else {}, "reference", False)
            or self._among(dict.fromkeys(cell.reads, conditions[0].span) if conditions else {}, "condition", True)
        )

    def _among(self, reads: Reads, route: Route, upstream: bool) -> PendingChange | None:
        for read, span in reads.items():
            if name := self._own_change(read):
                return PendingChange(name, route, span, True)
            is_block = isinstance(read, InstanceCell | AllInstances | ResourceCell)
            if (upstream or not is_block) and (name := self._change_upstream(read)):
                return PendingChange(name, route, span, False)
        return None

    def _own_change(self, cell: Cell[Any]) -> str | None:
        if isinstance(cell, InstanceCell):
            return cell.name if cell.kind == "resource" and cell.change and cell.change.actions != NO_OP else None
        if not isinstance(cell, AllInstances | AllClosed | CloseCell):
            return None
        if cell not in self._named:
            instances = (read for read in cell.reads if isinstance(read, InstanceCell))
            self._named[cell] = next(filter(None, map(self._own_change, instances)), None) or self.leaving(cell)
        return self._named[cell]

    def _change_upstream(self, start: Cell[Any]) -> str | None:
        known = self._upstream
        for cell in dag.dependencies_first([start], lambda cell: () if cell in known else cell.reads):
            if cell not in known:
                known[cell] = self._own_change(cell) or next(filter(None, map(known.get, cell.reads)), None)
        return known[start]


def _direct(cell: InstanceCell) -> Reads:
    return {read: span for read, span in cell.reads.items() if isinstance(read, InstanceCell | AllInstances)}


def _enclosing_depends_on(module: ModuleInstance) -> Reads:
    if module.parent is None or not module.parent.first_depends_on(module.call):
        return {}
    return {**module.cell(OpenCell, module.call).named, **_enclosing_depends_on(module.parent)}
