"""Lets long work say how far it has come. What is done with that is up to whoever listens."""

from __future__ import annotations

from collections.abc import Callable
from contextvars import ContextVar

EVERY = 2_000  # steps between reports, so that small work never reports at all

listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


def report(text: str) -> None:
    if listen := listener.get():
        listen(text)
