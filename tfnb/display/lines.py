"""Lines of terminal-like output, written once and shown as plain text or in colour."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from tfnb.display import html, theme, words
from tfnb.display.theme import Tone


class Piece(NamedTuple):
    text: str
    tone: Tone | None = None


Line = list[Piece]


def plain(lines: Iterable[Line]) -> str:
    return "\n".join("".join(piece.text for piece in line).rstrip() for line in lines)


def coloured(lines: Iterable[Line]) -> str:
    rows = ("".join(html.coloured(text, tone) if tone else html.escape(text) for text, tone in line) for line in lines)
    return html.pre("\n".join(rows))


def bounded(lines: Iterable[Line], most: int, rest: str) -> list[Line]:
    """The first lines, each of a readable length. `rest` says where to find the others."""
    taken = list(islice(lines, most + 1))
    shown = [[Piece(words.clip(text, 240), tone) for text, tone in line] for line in taken[:most]]
    return [*shown, [Piece(f"… cut short; {rest}", theme.GREY)]] if len(taken) > most else shown
