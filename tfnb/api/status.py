"""A line that shows progress once work has gone on for a while, and is taken away afterwards."""

from __future__ import annotations

import sys
import time
from typing import Any

QUIET_SECONDS = 1.5
_BETWEEN_UPDATES = 0.25


class StatusLine:
    def __init__(self) -> None:
        self._due = time.monotonic() + QUIET_SECONDS
        self._shown = ""
        self._output: Any = None

    def report(self, text: str) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _BETWEEN_UPDATES
            self._show(text)

    def clear(self) -> None:
        if self._shown:
            self._show("")

    def _show(self, text: str) -> None:
        ipython = sys.modules.get("IPython")
        if ipython and hasattr(ipython.get_ipython(), "kernel"):
            bundle = {"text/plain": text}
            if self._output:
                self._output.update(bundle, raw=True)
            else:
                self._output = ipython.display.display(bundle, raw=True, display_id=True)
        elif sys.stderr and sys.stderr.isatty():
            print(f"\r{text:<{len(self._shown)}}\r", end="", file=sys.stderr, flush=True)
        self._shown = text
