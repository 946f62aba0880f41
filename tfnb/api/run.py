"""The result of an apply."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tfnb.api.state import State
from tfnb.engine.plan_record import PlanRecord
from tfnb.engine.records import Event, RunRecord
from tfnb.errors import Diagnostic
from tfnb.lang.plain import to_python

__all__ = ["Event", "Run"]


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A finished apply, successful or not."""

    _record: RunRecord
    _plan: PlanRecord

    @cached_property
    def state(self) -> State:
        """What the next plan starts from. After a failure, it holds whatever was done."""
        return State(self._record.state)

    @property
    def outputs(self) -> dict[str, Any]:
        """Root outputs as plain Python values. Sensitive ones are not masked."""
        return {name: to_python(value) for name, value in self._record.state.outputs.items()}

    @property
    def errors(self) -> tuple[Diagnostic, ...]:
        return self._record.errors

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        return self._record.warnings

    @property
    def events(self) -> tuple[Event, ...]:
        """The operations that started, in that order."""
        return self._record.events

    @property
    def skipped(self) -> tuple[str, ...]:
        """The operations that never started, because something that they wait for failed."""
        return self._record.skipped

    @property
    def duration(self) -> float:
        """In simulated seconds."""
        return self._record.duration

    @property
    def critical_path(self) -> tuple[str, ...]:
        """The longest chain of operations that wait for one another."""
        return self._record.critical_path
