"""Random blocks. A block refers only to those before it, so there is no cycle until an edit asks for one."""

from dataclasses import replace
from itertools import count
from random import Random
from typing import Any

from differential.model import KEYS, MANAGED, RESOURCES, Block, Choice, OwnKey, Plain, Ref, Repeat, Term
from differential.scope import Scope

_STYLES = {"literal": 4, "computed": 6, "whole": 1, "splat": 2, "for": 1, "length": 1}
_LETTERS = {"template_file": "d", "local": "l", "output": "o", "variable": "in", "module": "m"}


class Generator:
    def __init__(self, random: Random, release: str, plugins: float) -> None:
        """`plugins` is the share of 1.x histories that use providers, which make Terraform four times slower."""
        self.random, self.release, self.modern = random, release, release == "1.x"
        self.uids = count(1)
        self.types = {"null_resource": 5, "template_file": 3}
        if self.modern:
            self.types = {"terraform_data": 6}
            if self.chance(plugins):
                self.types |= {"template_file": 4, "null_resource": int(self.chance(0.4)) * 2}

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def weighted(self, weights: dict[Any, float]) -> Any:
        return self.random.choices(list(weights), list(weights.values()))[0]

    def variables(self) -> dict[str, Any]:
        sizes = {0: 1, 1: 3, 2: 6, 3: 2}
        return {
            "n": self.weighted(sizes),
            "m": self.weighted(sizes),
            "names": self.random.sample(KEYS, self.weighted(sizes)),
            "on": self.chance(0.6),
            "text": self.random.choice(["one", "two", "three"]),
        }

    def fill(self, scope: Scope) -> None:
        """Writes a whole module."""
        for _ in range(self.random.randint(1, 2) if scope.call else 0):
            self.add(scope, "variable")
        self.add(scope, self.managed_type())
        for _ in range(self.random.randint(0, 2) if scope.call else self.random.randint(2, 5)):
            self.add(scope, self.kind(scope))
        for _ in range(self.random.randint(1, 2)):
            self.add(scope, "output")

    def managed_type(self) -> str:
        return self.weighted({kind: weight for kind, weight in self.types.items() if kind in MANAGED})

    def kind(self, scope: Scope) -> str:
        nested_twice = scope.parent and scope.parent.call
        return self.weighted({"local": 1.2, "module": 0 if nested_twice else 1.3, **self.types})

    def empty(self, kind: str) -> Block:
        uid = next(self.uids)
        return Block(uid, kind, f"{_LETTERS.get(kind, 'r')}{uid}")

    def add(self, scope: Scope, kind: str, position: int | None = None) -> Block:
        block = self.empty(kind)
        scope.blocks.insert(len(scope.blocks) if position is None else position, block)
        if self.takes_meta_arguments(block):
            block.repeat = self.repeat(scope, block)
        for name, probability in self.arguments(block).items():
            if self.chance(probability):
                block.arguments[name] = self.argument(scope, block, name)
        if kind == "module":
            self.fill(scope.child(block))
        return block

    def takes_meta_arguments(self, block: Block) -> bool:
        return block.kind in RESOURCES or (block.kind == "module" and self.release != "0.12")

    def arguments(self, block: Block) -> dict[str, float]:
        """The arguments that a block may have, and how often it does."""
        found = {} if block.kind in ("module", "statement") else {"value": 1.0}
        if self.takes_meta_arguments(block) or block.kind == "output":
            found["depends_on"] = {"output": 0.06, "module": 0.3, "template_file": 0.35}.get(block.kind, 0.2)
        if block.kind in RESOURCES:
            found["element"] = 0.25
        if block.kind in RESOURCES and self.modern:
            found |= {"precondition": 0.06, "postcondition": 0.06}
        if block.kind in MANAGED:
            found |= {"lifecycle": 0.3, "provisioner": 0.05}
        if block.kind in MANAGED and self.modern:
            found["replace_triggered_by"] = 0.15
        if block.kind == "terraform_data":
            found["triggers"] = 0.45
        return found

    def argument(self, scope: Scope, block: Block, name: str) -> list[Any]:
        if block.kind == "variable":
            scope, block = scope.parent, scope.call
        earlier = [other for other in scope.before(block) if other.kind not in ("output", "statement")]
        match name:
            case "lifecycle":
                return self._lifecycle(block)
            case "postcondition":
                return [Plain("self.id")]
            case "depends_on":
                named = [other for other in earlier if other.kind != "variable" or self.modern]
                return self._refs(named, {"whole": 3, "literal": 1})
            case "replace_triggered_by":
                return self._refs([other for other in earlier if other.kind in MANAGED], _STYLES)
        size = self.weighted({1: 3, 2: 2}) if name in ("value", "triggers") else 1
        terms = [self.term(earlier) for _ in range(size)]
        if block.kind == "template_file" and self.chance(0.6):  # an unknown argument hides the other reasons to defer
            return [_known(term) for term in terms]
        return terms

    def _refs(self, targets: list[Block], styles: dict[str, int]) -> list[Ref]:
        return [self.ref(self.random.choice(targets), styles) for _ in range(self.weighted({1: 4, 2: 1})) if targets]

    def _lifecycle(self, block: Block) -> list[str]:
        lines = ["create_before_destroy = true"] if self.chance(0.7) else []
        if not lines or self.chance(0.15):
            names = ["[input]", "[triggers_replace]"] if block.kind == "terraform_data" else ["[triggers]"]
            lines.append(f"ignore_changes = {self.random.choice([*names, 'all'])}")
        return lines

    def term(self, targets: list[Block]) -> Term:
        match self.weighted({"ref": 10 if targets else 0, "variable": 2, "literal": 1, "key": 1, "choice": 1}):
            case "ref":
                return self.ref(self.random.choice(targets))
            case "variable":
                return Plain("var.text")
            case "literal":
                return Plain(f'"t{self.random.randrange(100)}"')
            case "key":
                return OwnKey()
        return Choice(*(self.ref(self.random.choice(targets)) if targets else Plain(f'"{arm}"') for arm in "ab"))

    def ref(self, target: Block, styles: dict[str, int] = _STYLES) -> Ref:
        outputs = [block.uid for block in target.body if block.kind == "output"]
        attribute = self.random.choice(outputs or ["id", "id", "given", "result", "result"])
        return Ref(target.uid, self.weighted(styles), attribute, self.random.randrange(12))

    def repeat(self, scope: Scope, block: Block) -> Repeat | None:
        meta = self.weighted({None: 4, "count": 4, "for_each": 2.5})
        if not meta:
            return None
        leaders = [other for other in scope.before(block) if other.repeat and meta in ("count", other.repeat.meta)]
        if leaders and self.chance(0.3):
            return Repeat(meta, "like", self.random.choice(leaders).uid)
        sources = {"n": 5, "m": 2, "on": 1} if meta == "count" else {"names": 6}
        return Repeat(meta, self.weighted({**sources, "literal": 2}), self.random.randint(1, 2))


def _known(term: Term) -> Term:
    return replace(term, attribute="given") if isinstance(term, Ref) and isinstance(term.attribute, str) else term
