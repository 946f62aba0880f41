"""Lets a bare `pytest --nbval` compare every saved output of the lessons, on any machine."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

# Layout varies with the release of Graphviz. A picture's facts are still compared: in its alt text and in text/plain.
GEOMETRY = {
    r"data:image/svg\+xml;base64,[A-Za-z0-9+/=]+": "PICTURE",
    r"min-width:\d+px": "min-width",
    r">[←↑]<": ">ARROW<",  # a graph that comes out too wide is turned, and its legend with it
    r"<div[^>]*>Scroll sideways for the rest\.</div>": "",
}
WIDGET = "application/vnd.jupyter.widget-view+json"


def lasting(outputs: Iterable[Any]) -> list[Any]:
    """The outputs as a lesson saves them: a widget, whose model dies with its kernel, becomes one still picture."""
    kept = [output for output in outputs if 'class="tfnb-spare"' not in output.get("data", {}).get("text/html", "")]
    for output in kept:
        output.get("data", {}).pop(WIDGET, None)
    return kept


def pytest_itemcollected(item: Any) -> None:
    if item.path.suffix != ".ipynb":
        return
    options = item.config.option
    options.nbval_current_env = not options.nbval_kernel_name  # not some other Python that is registered as "python3"
    item.parent.sanitize_patterns.update(GEOMETRY)
    item.output_timeout = 60  # nbval's own 5 seconds is too little for a busy machine
    compare = item.compare_outputs
    item.compare_outputs = lambda fresh, saved: compare(lasting(fresh), lasting(saved))
