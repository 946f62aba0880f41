"""Joining the parts of a template into a string."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence

from tfnb import limits
from tfnb.errors import Span, error, refusal
from tfnb.lang.convert import ConversionError, convert
from tfnb.lang.types import STRING
from tfnb.lang.unknowns import TEMPLATE, safe_prefix, unknown_from
from tfnb.lang.values import Null, Sensitive, Unknown, Value, mark, unmark


def piece(value: Value, span: Span) -> Value:
    """An interpolated value as a string, which may be unknown or marked."""
    if isinstance(unmark(value), Null):
        detail = "This is null, which cannot be part of a string."
    elif isinstance(unmark(value), Unknown):
        return value
    else:
        try:
            return convert(value, STRING)
        except ConversionError as problem:
            detail = f"This cannot be part of a string: {problem}. Use join() or jsonencode() for a collection."
    raise error("Invalid template interpolation value", detail, span)


def join(pieces: Sequence[Value], span: Span, refined: bool) -> Value:
    """With an unknown piece the result is unknown, though a refined one knows how it starts."""
    known = []
    for item in pieces:
        text = item if type(item) is str else unmark(item)
        if not isinstance(text, str):
            break
        known.append(text)
    if sum(map(len, known)) > limits.STRING_LENGTH:
        raise refusal("String too long", f"tfnb handles strings of up to {limits.STRING_LENGTH:,} characters.", span)
    text = "".join(known)
    result: Value = text if text.isascii() else unicodedata.normalize("NFC", text)
    if len(known) < len(pieces):
        unknown = unknown_from(STRING, pieces, TEMPLATE, span, not_null=refined)
        unknown.prefix = safe_prefix(str(result)) if refined else ""
        result = unknown
    return mark(result) if Sensitive in map(type, pieces) else result
