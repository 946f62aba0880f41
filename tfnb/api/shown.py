"""How a public object meets a notebook. The display package is imported only once something is shown."""

from __future__ import annotations

from abc import ABC, abstractmethod


class Shown(ABC):
    """`repr()` is the text/plain form: it is bounded, masked, and carries the facts of the HTML form."""

    @abstractmethod
    def __repr__(self) -> str: ...

    @abstractmethod
    def _repr_html_(self) -> str: ...

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": repr(self), "text/html": self._repr_html_()}
