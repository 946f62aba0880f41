"""Which waits of an apply no data flow needs: those that an engine working instance by instance does not have."""

from __future__ import annotations

from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cached_property

from tfnb import dag
from tfnb.engine.expansion import make_expansion
from tfnb.engine.plan_record import PlanRecord
from tfnb.errors import Error
from tfnb.graphs.model import Waits
from tfnb.semantics import Semantics


def by_instance(rules: Semantics) -> Semantics:
    """The rules to measure against. Each faithful engine is measured against the same ones."""
    return replace(Semantics.preset("per-instance"), provider_defers_reads=rules.provider_defers_reads)


def awaited_operations(order: Waits, name: str) -> list[str]:
    """The operations that one waits for directly, or through nodes that are not operations."""

    def beyond(node: str) -> list[str]:
        return [] if order.nodes[node].action else order.targets(node)

    return [node for node in dag.reachable(order.targets(name), beyond) if order.nodes[node].action]


class NeedlessWaits(Container[tuple[str, str]]):
    """Pairs (waiting, awaited) of the operations of `order`. A pair that `reference` cannot judge is not among them."""

    def __init__(self, order: Waits, reference: PlanRecord) -> None:
        self._order = order
        self._reference = reference
        self._upstream: dict[tuple[Waits, str], Container[str]] = {}

    def __contains__(self, pair: object) -> bool:
        assert isinstance(pair, tuple)
        waiting, awaited = pair
        graph = self._reference.order
        if waiting not in graph.nodes or awaited not in graph.nodes:
            graph = self._all_new  # the reference has nothing to do there, but a value may still flow
        if waiting not in graph.nodes or awaited not in graph.nodes:
            return False
        if (graph, waiting) not in self._upstream:
            self._upstream[graph, waiting] = graph.upstream([waiting])
        return awaited not in self._upstream[graph, waiting]

    def direct(self) -> Iterator[tuple[str, str]]:
        """Those with no other operation between them. N instances that wait for M make N x M."""
        for name, node in self._order.nodes.items():
            if node.action:
                pairs = ((name, awaited) for awaited in awaited_operations(self._order, name))
                yield from (pair for pair in pairs if pair in self)

    @cached_property
    def _all_new(self) -> Waits:
        options = replace(self._reference.options, targets=(), replace=(), destroy=False)
        try:
            return make_expansion(self._reference.configuration, options).graph
        except Error:
            return Waits(options.rules, "instances")
