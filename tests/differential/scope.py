"""One module at one step: its blocks' keys, and each term's text beside the instances that the text reads."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from differential.model import KEYS, MANAGED, Block, Choice, Failing, OwnKey, Plain, Ref, Step, Term

Key = int | str | None
ATTRIBUTES = {
    "terraform_data": {"id": "id", "given": "input", "result": "output"},
    "null_resource": {"id": "id", "given": "triggers.v", "result": "id"},
    "template_file": {"id": "rendered", "given": "vars.v", "result": "rendered"},
}


class Read(NamedTuple):
    block: Block
    keys: Callable[[Key], list[Key]]  # from the reader's own key to the keys that it reads
    output: Block | None = None  # of a module; None means all that the module contains


class Expression(NamedTuple):
    text: str
    reads: tuple[Read, ...] = ()


def index(key: Key) -> str:
    return "" if key is None else f"[{json.dumps(key)}]"


@dataclass(frozen=True)
class Scope:
    blocks: list[Block]
    variables: dict[str, Any]
    call: Block | None = None
    parent: "Scope | None" = None

    @staticmethod
    def root(step: Step) -> "Scope":
        return Scope(step.blocks, step.variables)

    def child(self, call: Block) -> "Scope":
        return Scope(call.body, self.variables, call, self)

    def places(self) -> Iterator[tuple["Scope", Block]]:
        """Every block at or below this module, with the module that holds it."""
        for block in self.blocks:
            yield self, block
            yield from self.child(block).places()

    def find(self, uid: int | str) -> Block | None:
        return next((block for block in self.blocks if block.uid == uid), None)

    def before(self, block: Block) -> list[Block]:
        """The blocks that `block` may refer to without making a cycle."""
        return self.blocks[: self.blocks.index(block)]

    def leader(self, block: Block) -> Block | None:
        """The block whose keys this one takes."""
        if not block.repeat or block.repeat.source != "like":
            return None
        other = self.find(block.repeat.operand)
        if other not in self.before(block) or not other.repeat:
            return None
        return other if block.repeat.meta in ("count", other.repeat.meta) else None

    def repetition(self, block: Block) -> tuple[str, list[Key]]:
        """The expression for count or for_each, and the keys that it gives."""
        repeat, leader = block.repeat, self.leader(block)
        if repeat.meta == "count":
            text, size = (f"length({leader.address})", len(self.keys(leader))) if leader else self._count(block)
            return text, list(range(size))
        if leader:
            return leader.address, self.keys(leader)
        if repeat.source == "literal":
            keys = list(KEYS[: repeat.operand])
            return f"toset({json.dumps(keys)})", keys
        return "toset(var.names)", sorted(self.variables["names"])

    def _count(self, block: Block) -> tuple[str, int]:
        source, operand = block.repeat.source, block.repeat.operand
        if source == "literal":
            return str(operand), operand
        if source == "on":
            return "var.on ? 1 : 0", int(self.variables["on"])
        if source == "id" and (other := self.expression(Ref(operand), None)):
            return f'{other.text} == "" ? 0 : 1', 1
        name = "m" if source == "m" else "n"
        return f"var.{name}", self.variables[name]

    def keys(self, block: Block) -> list[Key]:
        return self.repetition(block)[1] if block.repeat else [None]

    def has_element(self, block: Block) -> bool:
        """Whether the block's for_each is a map of its `element` terms."""
        own_keys = block.repeat and block.repeat.meta == "for_each" and not self.leader(block)
        return bool(own_keys and block.terms("element"))

    def argument(self, block: Block, name: str) -> list[Expression]:
        """What is left of an argument's terms at this step."""
        if block.kind == "variable":
            found = [self.parent.expression(term, self.call) for term in block.terms(name)]
        elif name == "element":
            found = [self.expression(term, None) for term in block.terms(name) if self.has_element(block)]
        elif name == "depends_on":
            found = [self._dependency(ref) for ref in block.terms(name)]
        elif name == "replace_triggered_by":
            found = [self._trigger(ref, block) for ref in block.terms(name)]
        else:
            found = [self.expression(term, block) for term in block.terms(name)]
        return [expression for expression in found if expression]

    def expression(self, term: Term, reader: Block | None) -> Expression | None:
        match term:
            case Plain(text):
                return Expression(text)
            case OwnKey():
                return Expression(_own_key(reader)) if reader and reader.repeat else None
            case Failing(inner):
                found = self.expression(inner, reader)
                return found and Expression(f'tonumber("x${{{found.text}}}")', found.reads)
            case Choice():
                yes, no = (self.expression(arm, reader) or Expression('"none"') for arm in (term.yes, term.no))
                return Expression(f"var.on ? {yes.text} : {no.text}", (yes if self.variables["on"] else no).reads)
        return self._reference(term, reader)

    def _reference(self, ref: Ref, reader: Block | None) -> Expression | None:
        target = self.find(ref.target)
        if not target:
            return None
        if target.kind in ("local", "variable"):
            return Expression(target.address, (Read(target, lambda _: [None]),))
        output = self.child(target).find(ref.attribute)
        if target.kind == "module" and not output:
            return None
        attribute = output.name if output else ATTRIBUTES[target.kind][ref.attribute]
        text, keys = self._written(ref, target, attribute, reader)
        return Expression(text, (Read(target, keys, output),))

    def _written(
        self, ref: Ref, target: Block, attribute: str, reader: Block | None
    ) -> tuple[str, Callable[[Key], list[Key]]]:
        name, keys = target.address, self.keys(target)
        by_key = bool(target.repeat) and target.repeat.meta == "for_each"
        if ref.style == "splat":
            return f'join(",", {f"values({name})" if by_key else name}[*].{attribute})', lambda _: keys
        if target.repeat and ref.style == "for":
            return f'join(",", [for item in {name} : item.{attribute}])', lambda _: keys
        if target.repeat and ref.style == "length":
            return f"length({name})", lambda _: []
        if not keys:
            return f'try({name}{index(KEYS[0] if by_key else 0)}.{attribute}, "none")', lambda _: []
        if target.repeat and ref.style == "computed":
            return self._computed(ref, target, attribute, reader)
        key = keys[ref.pick % len(keys)]
        whole = f"[{name}][0]" if ref.style == "whole" else name
        return f"{whole}{index(key)}.{attribute}", lambda _: [key]

    def _computed(
        self, ref: Ref, target: Block, attribute: str, reader: Block | None
    ) -> tuple[str, Callable[[Key], list[Key]]]:
        name, keys, counted = target.address, self.keys(target), target.repeat.meta == "count"
        if self._keys_fit(reader, target):
            if not counted and self.leader(reader) is target:
                return f"each.value.{attribute}", lambda key: [key]
            if counted and ref.pick % 4 == 3:
                return f"element({name}[*].{attribute}, count.index)", lambda key: [key]
            return f"{name}[{_own_key(reader)}].{attribute}", lambda key: [key]
        if counted and reader and reader.repeat and reader.repeat.meta == "count":
            return f"{name}[count.index % length({name})].{attribute}", lambda key: [key % len(keys)]
        if ref.pick % 2:
            return f"{name}[({json.dumps(keys[0])})].{attribute}", lambda _: keys[:1]
        last = f"length({name}) - 1" if counted else f"keys({name})[length({name}) - 1]"
        return f"{name}[{last}].{attribute}", lambda _: keys[-1:]

    def _keys_fit(self, reader: Block | None, target: Block) -> bool:
        """Whether the reader's own key always finds an instance of the target."""
        alike = reader and reader.repeat and target.repeat and reader.repeat.meta == target.repeat.meta
        return bool(alike) and set(self.keys(reader)) <= set(self.keys(target))

    def _dependency(self, ref: Ref) -> Expression | None:
        target = self.find(ref.target)
        if not target:
            return None
        keys = self.keys(target)
        if keys and ref.style == "literal":
            key = keys[ref.pick % len(keys)]
            return Expression(target.address + index(key), (Read(target, lambda _: [key]),))
        return Expression(target.address, (Read(target, lambda _: keys),))

    def _trigger(self, ref: Ref, reader: Block) -> Expression | None:
        target = self.find(ref.target)
        if not target or target.kind not in MANAGED or not self.keys(target):
            return None
        if target.repeat and ref.style not in ("literal", "computed"):
            return self._dependency(ref)
        attribute = "" if ref.pick % 2 else "." + ATTRIBUTES[target.kind][ref.attribute]
        if ref.style == "computed" and self._keys_fit(reader, target):
            return Expression(f"{target.address}[{_own_key(reader)}]{attribute}", (Read(target, lambda key: [key]),))
        instance = self._dependency(Ref(ref.target, "literal", pick=ref.pick))
        return Expression(instance.text + attribute, instance.reads)


def _own_key(block: Block) -> str:
    return "count.index" if block.repeat.meta == "count" else "each.key"
