"""Questions that several families ask of a collection, known or not."""

from __future__ import annotations

from collections.abc import Hashable

from tfnb.lang.types import ListType, MapType, ObjectType, SetType, TupleType
from tfnb.lang.values import (
    ListValue,
    Mapping,
    MapValue,
    Null,
    ObjectValue,
    Sequence,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    is_wholly_known,
)

UNBOUNDED = 2**63 - 1  # Terraform's upper bound on a length that it knows nothing about


def is_sequence(value: Value) -> bool:
    """A list, set or tuple, even an unknown one, but not a null one."""
    return isinstance(value, Sequence) or (
        isinstance(value, Unknown) and isinstance(value.type, ListType | SetType | TupleType)
    )


def length_bounds(value: Value) -> tuple[int, int] | None:
    """The least and the most elements that a collection can have; None for anything else."""
    match value:
        case SetValue(_, items) if len(items) > 1 and not is_wholly_known(value):
            return 1, len(items)  # unknown elements may turn out equal
        case TupleValue(items) | ListValue(_, items) | SetValue(_, items):
            return len(items), len(items)
        case ObjectValue(entries) | MapValue(_, entries):
            return len(entries), len(entries)
        case Unknown(TupleType(elements)):
            return len(elements), len(elements)
        case Unknown(ObjectType(attributes)):
            return len(attributes), len(attributes)
        case Unknown(ListType() | SetType() | MapType(), lowest=lowest, highest=highest):
            return lowest if isinstance(lowest, int) else 0, highest if isinstance(highest, int) else UNBOUNDED
    return None


def identity(value: Value) -> Hashable:
    """A key that is equal for equal values, which must be known and of one type."""
    if isinstance(value, Sequence):
        return tuple(map(identity, value.items))
    if isinstance(value, Mapping):
        return frozenset((key, identity(item)) for key, item in value.entries.items())
    return None if isinstance(value, Null) else value
