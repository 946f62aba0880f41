"""Escapes in quoted strings, and the way back from a decoded string to its place in the file."""

from __future__ import annotations

import re
from collections.abc import Callable

ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)|\$\$\{|%%\{")
_SIMPLE_ESCAPES = {r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\"": '"', r"\\": "\\", "$${": "${", "%%{": "%{"}


def decode_escape(escape: str) -> str:
    """Raises ValueError, with advice, for an escape that HCL does not have."""
    if escape in _SIMPLE_ESCAPES:
        return _SIMPLE_ESCAPES[escape]
    if escape in (r"\u", r"\U"):
        raise ValueError(r"\u takes four hexadecimal digits and \U takes eight. For a backslash itself, write \\.")
    if escape in (r"\$", r"\%"):
        raise ValueError(f"To keep {escape[1]}{{ as text, write {escape[1] * 2}{{, with no backslash.")
    if len(escape) == 2:
        raise ValueError(rf"{escape} is not an escape. For a backslash itself, write \\.")
    code = int(escape[2:], 16)
    if code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        raise ValueError(f"{escape} is not a Unicode character.")
    return chr(code)


def unescape(written: str, start: int, escapes: re.Pattern[str], decode: Callable[[str], str]) -> tuple[str, list[int]]:
    """Decodes text that stands at `start`. Also gives the place in the file of each character, and of the end."""
    pieces: list[str] = []
    places: list[int] = []
    done = 0
    for escape in escapes.finditer(written):
        decoded = decode(escape[0])
        pieces += written[done : escape.start()], decoded
        places += range(start + done, start + escape.start() + len(decoded))
        done = escape.end()
    places += range(start + done, start + len(written) + 1)
    return "".join(pieces) + written[done:], places
