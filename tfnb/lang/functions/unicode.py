"""Text as Terraform sees it: normalised, and counted in the characters that a reader would count."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence


def normalize(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def graphemes(text: str) -> Sequence[str]:
    if text.isascii() and "\r\n" not in text:
        return text
    import regex

    return regex.findall(r"\X", text)


def is_identifier(text: str) -> bool:
    """HCL's names are Python's, with dashes allowed after the first character."""
    return (text[:1] + text[1:].replace("-", "_")).isidentifier()
