"""A history as data.

References name a block by its `uid` and become text only when rendered. So they follow a rename or a switch from count
to for_each, and vanish with their target: almost any edit or cut leaves a valid configuration.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

MANAGED = ("terraform_data", "null_resource")
RESOURCES = (*MANAGED, "template_file")
VARIABLES = {"n": "number", "m": "number", "names": "list(string)", "on": "bool", "text": "string"}
KEYS = ("x", "y", "z")


@dataclass(frozen=True)
class Ref:
    """A reference to a block of the same module."""

    target: int
    style: str = "literal"  # literal, computed, whole, splat, for or length
    attribute: str | int = "id"  # id, given (known at plan) or result; for a module, an output's uid
    pick: int = 0  # chooses among keys, and among ways of writing the style


@dataclass(frozen=True)
class Plain:
    """An expression that reads no block."""

    text: str


@dataclass(frozen=True)
class OwnKey:
    """count.index or each.key."""


@dataclass(frozen=True)
class Choice:
    """`var.on ? yes : no`."""

    yes: "Term"
    no: "Term"


@dataclass(frozen=True)
class Failing:
    """An expression that fails as soon as `term` is known."""

    term: "Term"


Term = Ref | Plain | OwnKey | Choice | Failing


@dataclass(frozen=True)
class Repeat:
    meta: str  # count or for_each
    source: str  # n, m, names, on, literal, like (another block's keys) or id (unknown while that block is new)
    operand: int = 0  # a literal's size, or that block's uid


@dataclass
class Block:
    """`kind` is a resource type, local, output, variable (a module's input), module or statement (moved, removed).

    Arguments that hold terms are value, triggers, element (of the for_each map), depends_on, replace_triggered_by,
    precondition, postcondition, provisioner and destroy_provisioner. `lifecycle` and `lines` hold lines of text.
    A variable's terms are those of the module call's argument, so they belong to the calling module.
    """

    uid: int
    kind: str
    name: str
    repeat: Repeat | None = None
    arguments: dict[str, list[Any]] = field(default_factory=dict)
    body: list["Block"] = field(default_factory=list)

    @property
    def address(self) -> str:
        prefix = {"template_file": "data.template_file", "variable": "var"}.get(self.kind, self.kind)
        return f"{prefix}.{self.name}"

    def terms(self, argument: str) -> list[Any]:
        return self.arguments.get(argument, [])


@dataclass
class Step:
    """The whole configuration at one step, and how it is run."""

    uid: int
    blocks: list[Block]
    variables: dict[str, Any]
    options: dict[str, Any] = field(default_factory=dict)  # target, replace, destroy, refresh
    do: str = "apply"


@dataclass
class History:
    title: str
    release: str
    steps: list[Step]


def walk(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        yield from walk(block.body)
