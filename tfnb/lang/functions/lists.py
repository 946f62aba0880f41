"""Functions that measure, search and rearrange lists and tuples."""

from __future__ import annotations

from collections.abc import Iterable
from typing import cast

from tfnb.lang.convert import unify
from tfnb.lang.equality import equals
from tfnb.lang.functions.shapes import UNBOUNDED, identity, is_sequence, length_bounds
from tfnb.lang.functions.table import (
    ANY,
    CONTAINER,
    Context,
    Failure,
    Parameter,
    check_size,
    converted,
    function,
    whole,
)
from tfnb.lang.functions.unicode import graphemes
from tfnb.lang.types import BOOL, DYNAMIC, NUMBER, STRING, ListType, SetType, TupleType, Type
from tfnb.lang.values import (
    ListValue,
    Null,
    Number,
    Sensitive,
    Sequence,
    SetValue,
    TupleValue,
    Unknown,
    Value,
    is_wholly_known,
    mark,
    type_of,
    unmark,
)

_LIST = Parameter(ListType(DYNAMIC), needs="type")
_MAYBE_NUMBER = Parameter(NUMBER, needs="type")
_CANDIDATE = Parameter(nullable=True, needs="nothing")


@function(Parameter(needs="nothing", marks="outer"))
def length(value: Value, *, call: Context) -> Value:
    if isinstance(value, str):
        return len(graphemes(value))
    if isinstance(value, Unknown) and value.type in (DYNAMIC, STRING):
        return call.unknown(NUMBER, lowest=len(graphemes(value.prefix)) if value.type == STRING else None)
    bounds = length_bounds(value)
    if bounds is None:
        raise Failure(f"a {type_of(value)} has no length; only strings and collections do")
    lowest, highest = bounds
    return lowest if lowest == highest else call.unknown(NUMBER, lowest=lowest, highest=highest)


def _ordered(value: Value, argument: int | None) -> tuple[Value, ...] | None:
    """The items of a list or tuple, or None while it is unknown."""
    if isinstance(value, ListValue | TupleValue):
        return value.items
    kind = type_of(value)
    if isinstance(value, Unknown) and isinstance(kind, ListType | TupleType):
        return None
    advice = "; tolist() gives a set an order" if isinstance(kind, SetType) else ""
    raise Failure(f"a list or tuple is required, not {kind}{advice}", argument=argument)


@function(CONTAINER, _MAYBE_NUMBER, nullable=True)
def element(list_: Value, index: Number | Unknown, *, call: Context) -> Value:
    items = _ordered(list_, None)
    if isinstance(index, int) and index < 0 and not call.scope.world.rules.modern_language:
        raise Failure("this Terraform release does not count back from the end with a negative index")
    if items is not None and not isinstance(index, Unknown):
        return items[_wrap(index, len(items))]
    kind = cast("ListType | TupleType", type_of(list_))
    if isinstance(kind, ListType):
        return call.unknown(kind.element)
    return call.unknown(DYNAMIC if isinstance(index, Unknown) else kind.elements[_wrap(index, len(kind.elements))])


def _wrap(index: Number, count: int) -> int:
    if not count:
        raise Failure("the list is empty, so it has no element to pick")
    return whole(index) % count


@function(CONTAINER, _MAYBE_NUMBER, _MAYBE_NUMBER)
def slice_(list_: Value, start_index: Number | Unknown, end_index: Number | Unknown, *, call: Context) -> Value:
    items = _ordered(list_, 0)
    lowest, highest = length_bounds(list_) or (0, UNBOUNDED)
    count = highest if lowest == highest else UNBOUNDED
    start, end = _cut(start_index, count, 1), _cut(end_index, count, 2)
    if start is None or end is None:
        kind = type_of(list_)
        return call.unknown(kind if isinstance(kind, ListType) else DYNAMIC)
    if start > end:
        raise Failure("the start must not come after the end", argument=1)
    if items is None:
        kind = type_of(list_)
        return call.unknown(TupleType(kind.elements[start:end]) if isinstance(kind, TupleType) else kind)
    part = items[start:end]
    return ListValue(list_.element_type, part) if isinstance(list_, ListValue) else TupleValue(part)


def _cut(index: Number | Unknown, count: int, argument: int) -> int | None:
    if isinstance(index, Unknown):
        return None
    position = whole(index, argument)
    if position < 0:
        raise Failure("it must not be negative", argument=argument)
    if position > count:
        raise Failure("it is past the end of the list, whose length is {}", count, argument=argument)
    return position


@function(CONTAINER)
def concat(*lists: Value, call: Context) -> Value:
    if not lists:
        raise Failure("there must be at least one list")
    parts = [_ordered(value, position) for position, value in enumerate(lists)]
    check_size(sum(len(part) for part in parts if part))
    common = unify([type_of(value) for value in lists]) if all(map(_is_list, lists)) else None
    if any(part is None for part in parts):
        return call.unknown(common or _joined_type(lists))
    if isinstance(common, ListType):
        aligned = [cast("ListValue", converted(value, common, position)) for position, value in enumerate(lists)]
        return ListValue(aligned[0].element_type, tuple(item for value in aligned for item in value.items))
    return TupleValue(tuple(item for part in parts if part for item in part))


def _is_list(value: Value) -> bool:
    return isinstance(value, ListValue) or (isinstance(value, Unknown) and isinstance(value.type, ListType))


def _joined_type(lists: Iterable[Value]) -> Type:
    elements: list[Type] = []
    for value in lists:
        kind = type_of(TupleValue(value.items) if isinstance(value, ListValue) else value)
        if not isinstance(kind, TupleType):
            return DYNAMIC
        elements += kind.elements
    return TupleType(tuple(elements))


@function(CONTAINER)
def flatten(list_: Value, *, call: Context) -> Value:
    if not is_sequence(list_):
        if isinstance(list_, Unknown):
            return call.unknown()
        raise Failure(f"only lists, sets and tuples can be flattened, not {type_of(list_)}")
    flat: list[Value] = []
    sensitive = waits = False
    todo = [list_]
    while todo:
        item = todo.pop()
        inner = unmark(item)
        if is_sequence(inner):
            sensitive |= isinstance(item, Sensitive)
            if isinstance(inner, Sequence) and length_bounds(inner) == (len(inner.items),) * 2:
                todo += reversed(inner.items)
                check_size(len(flat) + len(todo))
            else:
                waits = True
        else:
            waits |= isinstance(item, Unknown) and item.type == DYNAMIC  # it may turn out to be a list
            flat.append(item)
    return mark(call.unknown() if waits else TupleValue(tuple(flat)), sensitive)


@function(CONTAINER)
def reverse(list_: Value, *, call: Context) -> Value:
    match list_:
        case TupleValue(items):
            return TupleValue(items[::-1])
        case ListValue(kind, items) | SetValue(kind, items):
            return ListValue(kind, items[::-1])
        case Unknown(TupleType(elements)):
            return call.unknown(TupleType(elements[::-1]))
        case Unknown(ListType(kind) | SetType(kind)):
            return call.unknown(ListType(kind))
    raise Failure(f"a list or tuple is required, not {type_of(list_)}", argument=0)


@function(
    Parameter(ListType(DYNAMIC), needs="type", marks="outer if known"),
    Parameter(NUMBER, needs="type", marks="outer if known"),
)
def chunklist(list_: ListValue | Unknown, size: Number | Unknown, *, call: Context) -> Value:
    if isinstance(list_, Unknown) or isinstance(size, Unknown):
        return call.unknown(ListType(type_of(list_)))
    step = whole(size) or len(list_.items) or 1
    if step < 0:
        raise Failure("the size must not be negative")
    starts = range(0, len(list_.items), step)
    return ListValue(type_of(list_), tuple(ListValue(list_.element_type, list_.items[i : i + step]) for i in starts))


@function(Parameter(ListType(STRING), needs="everything"), returns=ListType(STRING))
def compact(list_: ListValue) -> Value:
    return ListValue(STRING, tuple(item for item in list_.items if isinstance(item, str) and item))


@function(_LIST)
def distinct(list_: ListValue | Unknown, *, call: Context) -> Value:
    if isinstance(list_, Unknown) or not is_wholly_known(list_):
        return call.unknown(type_of(list_))
    return ListValue(list_.element_type, tuple({identity(item): item for item in list_.items}.values()))


@function(Parameter(ListType(STRING), needs="type"))
def sort(list_: ListValue | Unknown, *, call: Context) -> Value:
    if isinstance(list_, Unknown):
        return call.unknown(ListType(STRING), lowest=list_.lowest, highest=list_.highest)
    if not is_wholly_known(list_):  # the length is known, and no element is
        anything = call.unknown(STRING)
        return ListValue(STRING, tuple(call.unknown(STRING, [anything, place]) for place in range(len(list_.items))))
    if any(isinstance(item, Null) for item in list_.items):
        raise Failure("a null cannot be sorted; compact() removes nulls")
    return ListValue(STRING, tuple(sorted(cast("tuple[str, ...]", list_.items))))


@function(ANY, ANY, returns=BOOL)
def contains(list_: Value, value: Value, *, call: Context) -> Value:
    if not isinstance(list_, Sequence):
        raise Failure(f"a list, set or tuple is required, not {type_of(list_)}")
    if isinstance(value, str) and value in list_.items:
        return True
    answers = [equals(value, item) for item in list_.items if not isinstance(item, str)]
    if True in answers:
        return True
    return call.unknown(BOOL) if any(isinstance(answer, Unknown) for answer in answers) else False


@function(ANY, ANY, returns=NUMBER)
def index(list_: Value, value: Value, *, call: Context) -> Value:
    for position, item in enumerate(_ordered(list_, None) or ()):
        answer = equals(item, value)
        if answer is not False:
            return position if answer is True else call.unknown(NUMBER)
    raise Failure("the value is not in the list")


@function(_LIST, _LIST, _LIST)
def matchkeys(values: Value, keys: Value, searchset: Value, *, call: Context) -> Value:
    common = unify([type_of(keys), type_of(searchset)])
    if common is None:
        raise Failure("the keys and the search set must have the same type")
    keys, searchset = converted(keys, common), converted(searchset, common)
    if not (isinstance(values, ListValue) and isinstance(keys, ListValue) and isinstance(searchset, ListValue)):
        return call.unknown(type_of(values))
    if len(values.items) != len(keys.items):
        raise Failure("there must be as many keys as values")
    if searchset.items and not (is_wholly_known(values) and is_wholly_known(keys)):
        return call.unknown(type_of(values))
    matched: list[Value] = []
    for key, value in zip(keys.items, values.items, strict=True):
        answers = (equals(key, wanted) for wanted in searchset.items)
        answer = next((answer for answer in answers if answer is not False), False)
        if isinstance(answer, Unknown):
            # Terraform gives up with an empty list, and corrects itself at apply.
            return ListValue(values.element_type, ()) if answer.placeholder is None else call.unknown(type_of(values))
        if answer:
            matched.append(value)
    return ListValue(values.element_type, tuple(matched))


@function(Parameter(needs="type"), nullable=True, modern=True)
def one(list_: Value, *, call: Context) -> Value:
    match list_:
        case TupleValue(()) | Unknown(TupleType(())):
            return Null() if isinstance(list_, TupleValue) else call.unknown()
        case ListValue(kind, ()) | SetValue(kind, ()):
            return Null(kind)
        case TupleValue((item,)) | ListValue(_, (item,)) | SetValue(_, (item,)):
            return item
        case Unknown(ListType(kind) | SetType(kind) | TupleType((kind,))):
            return call.unknown(kind)
        case SetValue(kind) if not is_wholly_known(list_):  # its elements may yet turn out equal
            return call.unknown(kind)
    raise Failure("a list, set or tuple with at most one element is required", argument=0)


@function(ListType(BOOL), returns=BOOL, modern=True)
def alltrue(list_: ListValue, *, call: Context) -> Value:
    doubt = next((item for item in list_.items if item is not True), True)
    return call.unknown(BOOL) if isinstance(doubt, Unknown) else doubt is True


@function(ListType(BOOL), returns=BOOL, modern=True)
def anytrue(list_: ListValue, *, call: Context) -> Value:
    return True in list_.items or (False if is_wholly_known(list_) else call.unknown(BOOL))


@function(_CANDIDATE)
def coalesce(*values: Value, call: Context) -> Value:
    common = unify([type_of(value) for value in values]) if values else None
    if common is None:
        raise Failure("the arguments must all have the same type")
    for value in values:
        value = converted(value, common)
        if isinstance(value, Unknown):
            return call.unknown(common)
        if not isinstance(value, Null) and value != "":
            return value
    raise Failure("every argument is null or an empty string")


@function(_CANDIDATE)
def coalescelist(*lists: Value, call: Context) -> Value:
    for value in lists:
        if isinstance(value, Unknown):
            break
        if not isinstance(value, TupleValue | ListValue) and not isinstance(type_of(value), ListType | TupleType):
            raise Failure(f"the arguments must be lists or tuples, not {type_of(value)}")
    for value in lists:
        if isinstance(value, Unknown):
            return call.unknown()
        if isinstance(value, Sequence) and value.items:
            return value
    raise Failure("every list is null or empty")
