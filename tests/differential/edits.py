"""Random histories: a configuration, then a few edits before each run."""

import re
from copy import deepcopy
from dataclasses import replace
from random import Random
from typing import Any

from differential import flow
from differential.generate import Generator
from differential.model import MANAGED, RESOURCES, Block, Failing, History, Plain, Ref, Repeat, Step
from differential.scope import Scope, index


def history(seed: int, release: str = "1.x", *, plugins: float = 0.35) -> History:
    editor = Editor(Random(f"{release} {seed}"), release, plugins)
    steps = [editor.step(number) for number in range(editor.random.randint(3, 5))]
    return History(f"Generated history {seed}", release, steps)


class Editor(Generator):
    def __init__(self, random: Random, release: str, plugins: float) -> None:
        super().__init__(random, release, plugins)
        self.root = Scope([], self.variables())
        self.fill(self.root)

    def step(self, number: int) -> Step:
        edits = {
            self.change_variables: 6,
            self.rewrite_argument: 5,
            self.drop_argument: 1,
            self.toggle_lifecycle: 1.5,
            self.add_block: 2,
            self.remove_block: 3,
            self.rename: 2,
            self.switch_repetition: 2,
            self.swap: 1,
            self.move_into_module: 0.7,
        }
        for _ in range(self.weighted({0: 1, 1: 4, 2: 4, 3: 2}) if number else 0):
            self.weighted(edits)()
        blocks = self.with_fault() if self.chance(0.22 if number else 0.1) else deepcopy(self.root.blocks)
        step = Step(number, blocks, dict(self.root.variables))
        step.options = self.options(step)
        step.do = "plan" if number and self.chance(0.06) else "apply"
        return step

    def options(self, step: Step) -> dict[str, Any]:
        options: dict[str, Any] = {}
        instances, managed = flow.instances(step), flow.instances(step, MANAGED)
        if instances and self.chance(0.16 if step.uid else 0.06):
            options["target"] = [
                self._widened(self.random.choice(instances)) for _ in range(self.weighted({1: 3, 2: 1}))
            ]
        if not step.uid:
            return options
        if self.chance(0.35 if options else 0.08):
            options["destroy"] = True
        elif managed and self.modern and self.chance(0.2):
            options["replace"] = [self.random.choice(managed)]
        if self.chance(0.1):
            options["refresh"] = False
        return options

    def _widened(self, address: str) -> str:
        """An instance, its block, or a module around it."""
        modules = [address[: found.end()] for found in re.finditer(r"module\.\w+(\[[^]]*\])?", address)]
        if modules and self.chance(0.4):
            address = self.random.choice(modules)
        return re.sub(r"\[[^]]*\]$", "", address) if self.chance(0.4) else address

    def choose(self, *kinds: str, root: Scope | None = None) -> list[tuple[Scope, Block]]:
        """One block of these kinds, if there is any."""
        places = [place for place in (root or self.root).places() if place[1].kind in kinds]
        return [self.random.choice(places)] if places else []

    def change_variables(self) -> None:
        fresh = self.variables()
        self.root.variables.update({name: fresh[name] for name in self.random.sample(list(fresh), 3)})

    def rewrite_argument(self) -> None:
        for scope, block in self.choose(*RESOURCES, "local", "variable", "output", "module"):
            if arguments := self.arguments(block):
                name = self.weighted(arguments)
                block.arguments[name] = self.argument(scope, block, name)

    def drop_argument(self) -> None:
        for _, block in self.choose(*RESOURCES, "module"):
            if block.arguments:
                del block.arguments[self.random.choice(list(block.arguments))]

    def toggle_lifecycle(self) -> None:
        for scope, block in self.choose(*MANAGED):
            if not block.arguments.pop("lifecycle", None):
                block.arguments["lifecycle"] = self.argument(scope, block, "lifecycle")

    def add_block(self) -> None:
        scope = self.root
        for parent, call in self.choose("module") if self.chance(0.3) else []:
            scope = parent.child(call)
        self.add(scope, self.kind(scope), self.random.randint(0, len(scope.blocks)))

    def remove_block(self) -> None:
        for scope, block in self.choose(*RESOURCES, "module", *(["output", "local"] * self.chance(0.3))):
            scope.blocks.remove(block)
            if block.kind in (*MANAGED, "module") and self.chance(0.3):
                destroy = "true" if self.chance(0.3) else "false"
                self._state(scope, "removed", f"from = {block.address}", f"lifecycle {{ destroy = {destroy} }}")

    def rename(self) -> None:
        for scope, block in self.choose(*MANAGED, "module"):
            old, block.name = block.address, self.empty(block.kind).name
            if self.chance(0.75):
                self._state(scope, "moved", f"from = {old}", f"to = {block.address}")

    def switch_repetition(self) -> None:
        for scope, block in self.choose(*RESOURCES, "module"):
            if not self.takes_meta_arguments(block):
                return
            old = scope.keys(block)[:1]
            block.repeat = self.repeat(scope, block)
            new = scope.keys(block)[-1:]
            self._forget_statements(scope, block)
            if old and new and type(old[0]) is not type(new[0]) and block.kind != "template_file" and self.chance(0.5):
                name = block.address
                self._state(scope, "moved", f"from = {name}{index(old[0])}", f"to = {name}{index(new[0])}")

    def swap(self) -> None:
        """Two resources trade places, which reverses any dependency between them."""
        for scope, block in self.choose(*MANAGED):
            if others := [other for other in scope.blocks if other.kind == block.kind and other is not block]:
                other = self.random.choice(others)
                block.name, other.name = other.name, block.name
                block.repeat, other.repeat = other.repeat, block.repeat

    def move_into_module(self) -> None:
        for scope, call in self.choose("module"):
            movable = [block for block in scope.blocks if block.kind in MANAGED]
            if movable and scope.keys(call):
                block, inside = self.random.choice(movable), call.address + index(scope.keys(call)[0])
                scope.blocks.remove(block)
                call.body.insert(0, block)
                self._state(scope, "moved", f"from = {block.address}", f"to = {inside}.{block.address}")

    def _state(self, scope: Scope, statement: str, *lines: str) -> None:
        if self.modern:
            scope.blocks.append(Block(next(self.uids), "statement", statement, arguments={"lines": list(lines)}))

    def _forget_statements(self, scope: Scope, block: Block) -> None:
        """An earlier move between the block's keys would contradict a new one."""
        stale = f"from = {block.address}"
        scope.blocks[:] = [
            other for other in scope.blocks if all(line.partition("[")[0] != stale for line in other.terms("lines"))
        ]

    def with_fault(self) -> list[Block]:
        """The configuration with something that is likely to fail. The fault lasts for this step only."""
        faults = {
            "argument": 4,
            "provisioner": 3,
            "destroy_provisioner": 1,
            "cycle": 3,
            "prevent_destroy": 2,
            "count": 0.5,
        }
        fault = self.weighted(faults | ({"postcondition": 1.5, "precondition": 1} if self.modern else {}))
        for scope, block in self.choose(*MANAGED):
            # The id of a new resource is unknown until apply, so that is when the failure comes.
            fresh = self.empty(block.kind)
            if fault in ("argument", "precondition", "count"):
                scope.blocks.insert(0, fresh)
            copy = deepcopy(self.root)
            self._break(*next(place for place in copy.places() if place[1].uid == block.uid), fault, Ref(fresh.uid))
            return copy.blocks
        return deepcopy(self.root.blocks)

    def _break(self, scope: Scope, block: Block, fault: str, unknown: Ref) -> None:
        forcing = "triggers" if block.kind == "terraform_data" else "value"
        match fault:
            case "argument":
                block.arguments.setdefault(self.random.choice(["value", forcing]), []).append(Failing(unknown))
            case "count":
                block.repeat = Repeat("count", "id", unknown.target)
            case "precondition":
                block.arguments[fault] = [Failing(unknown)]
            case "prevent_destroy":
                block.arguments.setdefault("lifecycle", []).append("prevent_destroy = true")
            case "cycle":
                self._refer_forward(scope, block)
            case _:
                bad = Plain('self.id == "" ? "good" : "bad"') if fault == "postcondition" else Failing(Plain("self.id"))
                block.arguments[fault] = [bad]
                block.arguments.setdefault(forcing, []).append(Plain('"again"'))

    def _refer_forward(self, scope: Scope, block: Block) -> None:
        """A reference to a later block, and often one straight back."""
        later = [
            other
            for other in scope.blocks[scope.blocks.index(block) :]
            if other.kind in (*RESOURCES, "local", "module")
        ]
        other = self.random.choice(later[1:] or later)
        block.arguments.setdefault("value", []).append(
            replace(self.ref(other), style=self.random.choice(["splat", "literal"]))
        )
        inputs = [inner for inner in other.body if inner.kind == "variable"]
        if other is not block and self.chance(0.6):
            (inputs or [other])[0].arguments.setdefault("value", []).append(self.ref(block))
