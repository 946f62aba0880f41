"""Terraform's values. Strings, bools and whole numbers are Python's own; no value changes once made."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tfnb.errors import Span
from tfnb.lang.types import (
    BOOL,
    DYNAMIC,
    NUMBER,
    STRING,
    ListType,
    MapType,
    ObjectType,
    SetType,
    TupleType,
    Type,
)


@dataclass(frozen=True, slots=True)
class BigFloat:
    """A number that is not an `int`, as the raw 512-bit float that mpmath computes with."""

    raw: tuple[int, int, int, int]


@dataclass(frozen=True, slots=True)
class Null:
    type: Type = DYNAMIC


NULL = Null()


@dataclass(slots=True, eq=False)
class Origin:
    """Where an unknown starts, and what has since turned a partly known value into a wholly unknown one."""

    address: str  # a resource instance, or a call such as "timestamp()"
    attribute: str = ""
    widened_by: tuple[tuple[str, Span | None], ...] = ()  # function names, "for", ...


@dataclass(slots=True)
class Unknown:
    """A value that is known only after apply.

    With a `placeholder` it is one that Terraform would know, and tfnb does not. That text is its identity.
    """

    type: Type = DYNAMIC
    origin: Origin | None = None
    placeholder: str | None = None
    not_null: bool = False
    prefix: str = ""
    lowest: int | BigFloat | None = None  # bounds on a number, or on a collection's length
    highest: int | BigFloat | None = None


@dataclass(slots=True)
class Sensitive:
    """Terraform's mark on a value. It never wraps another mark directly, nor an element of a set."""

    value: Value


@dataclass(slots=True)
class TupleValue:
    items: tuple[Value, ...]


@dataclass(slots=True)
class ListValue:
    element_type: Type
    items: tuple[Value, ...]


@dataclass(slots=True)
class SetValue:
    """Its items are distinct and in Terraform's order: build one with `sets.make_set`."""

    element_type: Type
    items: tuple[Value, ...]


@dataclass(slots=True)
class MapValue:
    """Entries are in no particular order; whatever iterates sorts the keys."""

    element_type: Type
    entries: dict[str, Value]


@dataclass(slots=True)
class ObjectValue:
    """`missing` answers for the attributes of a resource whose schema tfnb does not have."""

    entries: dict[str, Value]
    missing: Callable[[str], Value] | None = None


Number = int | BigFloat
Sequence = TupleValue | ListValue | SetValue
Mapping = MapValue | ObjectValue
Value = str | bool | Number | Null | Unknown | Sensitive | Sequence | Mapping


def type_of(value: Value) -> Type:
    match value:
        case str():
            return STRING
        case bool():
            return BOOL
        case int() | BigFloat():
            return NUMBER
        case Null() | Unknown():
            return value.type
        case Sensitive():
            return type_of(value.value)
        case ListValue():
            return ListType(value.element_type)
        case SetValue():
            return SetType(value.element_type)
        case MapValue():
            return MapType(value.element_type)
        case TupleValue():
            return TupleType(tuple(map(type_of, value.items)))
        case ObjectValue():
            return ObjectType({name: type_of(item) for name, item in value.entries.items()})


def walk(value: Value) -> Iterator[Value]:
    """The value and everything inside it."""
    todo = [value]
    while todo:
        item = todo.pop()
        yield item
        if isinstance(item, Sensitive):
            todo.append(item.value)
        elif isinstance(item, Sequence):
            todo += reversed(item.items)
        elif isinstance(item, Mapping):
            todo += reversed(item.entries.values())


def first_unknown(value: Value) -> Unknown | None:
    """The first part that is known only after apply. Placeholders do not count."""
    return next((item for item in walk(value) if isinstance(item, Unknown) and item.placeholder is None), None)


def is_wholly_known(value: Value) -> bool:
    """No part is an unknown or a placeholder."""
    return not any(isinstance(item, Unknown) for item in walk(value))


def has_sensitive(value: Value) -> bool:
    return any(isinstance(item, Sensitive) for item in walk(value))


def mark(value: Value, sensitive: bool = True) -> Value:
    return Sensitive(value) if sensitive and not isinstance(value, Sensitive) else value


def unmark(value: Value) -> Value:
    """Takes off the outermost mark."""
    return value.value if isinstance(value, Sensitive) else value


def unmark_deep(value: Value) -> Value:
    return transform(value, unmark) if has_sensitive(value) else value


def transform(value: Value, change: Callable[[Value], Value]) -> Value:
    """Rebuilds a value from the leaves up, passing each part through `change`, which must keep its type."""
    match value:
        case Sensitive():
            value = mark(transform(value.value, change))
        case TupleValue():
            value = TupleValue(tuple(transform(item, change) for item in value.items))
        case ListValue() | SetValue():
            value = type(value)(value.element_type, tuple(transform(item, change) for item in value.items))
        case MapValue():
            value = MapValue(value.element_type, {key: transform(item, change) for key, item in value.entries.items()})
        case ObjectValue():
            value = ObjectValue({key: transform(item, change) for key, item in value.entries.items()}, value.missing)
    return change(value)
