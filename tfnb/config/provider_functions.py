"""Finds calls to the functions that providers add, which tfnb cannot run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from tfnb.errors import Span
from tfnb.lang.references import children
from tfnb.lang.syntax import Body, Call, Expression


def unrun_functions(files: Iterable[Body]) -> list[tuple[str, Span]]:
    """A sentence for each function, and its first call."""
    first: dict[str, Span] = {}
    for body in files:
        for node in _nodes(body) if "provider::" in body.span.source.text else ():
            if isinstance(node, Call) and node.name.startswith("provider::") and "::terraform::" not in node.name:
                first.setdefault(node.name, node.span)
    return [(f"{name}() is not run: its result is a placeholder.", span) for name, span in first.items()]


def _nodes(body: Body) -> Iterator[Expression]:
    todo = [attribute.expression for attribute in body.attributes.values()]
    for node in todo:
        yield node
        todo += children(node)
    for block in body.blocks:
        yield from _nodes(block.body)
